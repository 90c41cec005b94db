"""Tokens to the statements that they assert, each with its subject, verb and complement."""
