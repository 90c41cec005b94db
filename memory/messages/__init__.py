"""Remembering messages, one by one or from a chat file, and telling what came of them."""
