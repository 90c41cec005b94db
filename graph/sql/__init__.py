"""Read-only SQL over one namespace, on a copy of its records in SQLite."""
