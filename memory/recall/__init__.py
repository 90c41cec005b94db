"""What an agent is handed: hits, a profile, a total, a list, and the text for a prompt."""
