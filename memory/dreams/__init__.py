"""Dreams: consolidation runs, their edits, and undoing them."""
