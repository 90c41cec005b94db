"""Whether two names, phrases or statements say the same."""
