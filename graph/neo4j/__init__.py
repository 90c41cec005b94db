"""The graph on Neo4j. Importing this package loads no driver."""
