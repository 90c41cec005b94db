"""Dreams: runs that propose edits."""
