"""Every version of a namespace's rows, in columns, and the file in which they are saved."""
