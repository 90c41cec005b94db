"""Extracts claims from English with a grammar and a lexicon, and no model.

A text becomes tokens, `syntax` finds their clauses, `rules` make findings of those with the help
of the `lexicon`, and `claims` places and words each finding. `extractor` runs the steps.
"""

from .extractor import LocalExtractor

__all__ = ["LocalExtractor"]
