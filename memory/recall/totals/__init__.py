"""Counts and sums, worked out from the words that were said."""
