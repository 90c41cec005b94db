"""openclaw-supermemory's routes."""
