"""The command line."""

import os
import sys


def main() -> None:
    from .app import app

    try:
        app(prog_name="hitherto")
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
