"""Our own HTTP routes, and what every door of the server shares: callers, limits and errors."""
