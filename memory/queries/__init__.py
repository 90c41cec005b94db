"""Questions in Cypher, in SQL or in words."""
