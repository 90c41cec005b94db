"""Remembering and correcting: from a request to its commits."""
