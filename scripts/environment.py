"""Makes `.venv` from a lock file, with nothing but the standard library."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(lock: str) -> None:
    """Installs `requirements/<lock>.txt` and the project, unless that is already done."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Hitherto needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    requirements, stamp = ROOT / "requirements" / f"{lock}.txt", VENV / f"installed-{lock}"
    inputs = requirements.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    wanted = hashlib.sha256(inputs).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {VENV} (once) ...", file=sys.stderr, flush=True)
    install = [*_pip(), "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    if lock == "dev":  # The tests compile what they import, which is a small part.
        install.append("--no-compile")
    _step([*install, "--require-hashes", "-r", str(requirements)])
    _step([*install, "--no-build-isolation", "--editable", str(ROOT)])
    stamp.write_text(wanted)


def become(*arguments: str) -> None:
    """Replaces this process with the environment's Python, so that signals reach it."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _pip() -> "list[str]":
    own, outer = [str(PYTHON), "-m", "pip"], [sys.executable, "-m", "pip"]
    if PYTHON.exists() and _works([*own, "--version"]):
        return own
    if _works([sys.executable, "-m", "venv", str(VENV)]):
        return own
    # Debian ships Python without the part that puts pip into a new environment.
    if not _works([*outer, "--version"]):
        sys.exit("This Python has no pip. On Debian or Ubuntu: apt install python3-venv")
    _step([sys.executable, "-m", "venv", "--without-pip", str(VENV)])
    return [*outer, "--python", str(PYTHON)]


def _works(command: "list[str]") -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _step(command: "list[str]") -> None:
    if subprocess.call(command):
        sys.exit(f"Set-up failed at: {' '.join(command)}")
