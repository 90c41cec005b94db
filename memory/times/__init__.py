"""Times as callers and other programs spell them."""
