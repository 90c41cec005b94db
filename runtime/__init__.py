"""What every layer needs of the machine: errors, files, SQLite, child processes and caches."""
