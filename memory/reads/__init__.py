"""Reads that need no ranking: lists, history, reasons and overviews."""
