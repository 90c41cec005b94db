"""Finds date phrases in text and resolves them against the moment of speaking."""

from .finder import find_dates

__all__ = ["find_dates"]
