"""The command line."""

import atexit
import gc
import os
import sys


def main() -> None:
    # Most of a short command is imports, and collecting among them only slows it down.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        # It runs on every prompt, and must not exit with 2, which would block the prompt.
        from ..agents.hook import main as hook

        return hook(sys.argv[2:])
    from .app import app

    try:
        app(prog_name="hitherto")
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # The reader has gone, as `head` does.
            print(f"Error: {error}", file=sys.stderr)
        # Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
