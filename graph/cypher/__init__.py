"""Cypher for analysts."""
