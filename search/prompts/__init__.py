"""Which turns a prompt needs, and which facts a profile shows."""
