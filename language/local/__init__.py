"""Extracts claims from English with a grammar and a lexicon, and no model."""

from .extractor import LocalExtractor

__all__ = ["LocalExtractor"]
