"""Reads turns with a small network on this machine, and no key.

A turn is cut into `passages`. The `network` scores their words, from which come `findings`.
`slots`, `wording` and `dates` make claims of those. `judging` says how each bears on what is
known, and `verdicts` what follows. `extractor` runs the steps.
"""

from .extractor import LocalExtractor

__all__ = ["LocalExtractor"]
