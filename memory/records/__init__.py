"""Typed records: schemas, writes and reads."""
