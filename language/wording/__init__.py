"""Sentences that code writes: for a claim that came without one, and for a past plan."""
