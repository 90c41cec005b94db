"""`python -m hitherto` is the `hitherto` command."""

from .api.cli import main

main()
