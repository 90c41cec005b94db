"""A missing extra names a command. `scripts/check_install.py` runs one in a fresh environment."""

import importlib.util
import shlex
import sys

import pytest

from hitherto import Unavailable
from hitherto.runtime.extras import needing_extra

PYTHON = "/my tools/bin/python"
METADATA = """Name: hitherto
Requires-Dist: numpy>=2.0
Requires-Dist: tzdata; sys_platform == "win32"
Requires-Dist: kafka-python[crc32c]>=3.0; extra == "kafka"
Requires-Dist: neo4j>=6.4; extra == "neo4j"
Requires-Dist: neo4j-rust-ext>=6.4; extra == "neo4j"
"""


@pytest.fixture
def advice(tmp_path, monkeypatch):
    def advise(extra, installer="pip", has_pip=True):
        installed = tmp_path / "hitherto-1.dist-info"
        installed.mkdir()
        (installed / "METADATA").write_text(METADATA)
        (installed / "INSTALLER").write_text(f"{installer}\n")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(sys, "executable", PYTHON)
        monkeypatch.setattr(importlib.util, "find_spec", lambda name: has_pip or None)
        missing = pytest.raises(Unavailable, match=rf"`{extra}` extra \(no_such_module is missing")
        with missing as raised, needing_extra(extra):
            importlib.import_module("no_such_module")
        return shlex.split(str(raised.value).partition("run: ")[2])

    return advise


@pytest.mark.parametrize(
    ("installer", "has_pip", "command"),
    [
        ("pip", True, [PYTHON, "-m", "pip", "install"]),
        ("uv", True, [PYTHON, "-m", "pip", "install"]),
        ("uv", False, ["uv", "pip", "install", "--python", PYTHON]),
        ("pip", False, ["pip", "--python", PYTHON, "install"]),
    ],
)
def test_the_command_adds_the_extras_packages_to_this_python(advice, installer, has_pip, command):
    assert advice("neo4j", installer, has_pip) == [*command, "neo4j>=6.4", "neo4j-rust-ext>=6.4"]


def test_a_package_keeps_its_own_extras(advice):
    assert advice("kafka")[4:] == ["kafka-python[crc32c]>=3.0"]


def test_a_source_folder_that_is_newer_than_its_install_is_installed_again(advice):
    assert advice("audio") == ["pip", "install", ".[audio]"]
