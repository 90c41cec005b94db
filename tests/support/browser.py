"""Chromium, as the system installed it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    assert program, f"The console's tests need one of {', '.join(_NAMES)} on the PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()
