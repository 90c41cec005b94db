"""Supermemory's routes."""
