"""Edits: making, reviewing and reverting them, and their audit trail."""
