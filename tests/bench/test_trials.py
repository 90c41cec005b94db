"""Short runs of the trials in bench/, each of which says what it checks."""

import json
import subprocess
import sys

import pytest
from paths import ROOT

from hitherto import Damaged
from hitherto.api.server import create_app
from hitherto.events.commits import Envelope, Head, chain, decode

BENCH = ROOT / "bench"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc or prlimit")


def trial(command):
    script, *arguments = command.split()
    done = subprocess.run(
        [sys.executable, BENCH / script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_kill_9_under_http_and_cli_writers_loses_and_doubles_nothing():
    figures = trial("kills.py --kills 6")

    assert figures["server kills"] == figures["command kills"] == 3
    assert figures["acknowledged over HTTP"]


@on_linux
def test_a_full_disk_is_named_and_loses_nothing():
    figures = trial("full_disk.py --rounds 2")

    assert (figures["refused over HTTP"], figures["refused by command"]) == (6, 2)


@on_linux
def test_tenants_under_load_see_only_their_own():
    figures = trial("tenants.py --clients 16 --namespaces 20 --seconds 1.5 --embeddings none")

    assert figures["answers"].keys() == {"200", "403"}


def test_schemathesis_finds_no_server_error(memory):
    figures = trial("api_fuzz.py --requests 280")

    assert figures["operations"] == sum(map(len, create_app(memory).openapi()["paths"].values()))
    assert figures["answers"]["200"] > figures["operations"] / 2


@on_linux
def test_the_parsers_read_or_refuse_any_input():
    figures = trial("parser_fuzz.py --examples 40")

    assert all(figures[parser]["read"] for parser in figures.keys() - {"problems"})


@pytest.mark.parametrize(
    ("sound", "spoiled"),
    [
        (b'"position":1', b'"position":1e999'),
        (b'"recorded_at":7', b'"recorded_at":Infinity'),
        (b'"e1"', b"1"),
        (b'"e1"', b'"\\ud800"'),
        (b'"k1"', b"{}"),
        (b'"AAAA"', b"[[]]"),
        (b'"e0"', b"null"),
        pytest.param(b'"e0"', b"[" * 100_000, id="deep"),
    ],
)
def test_a_commit_of_the_wrong_shape_is_damage(sound, spoiled):
    body = chain(Head(), 7, [Envelope("e1", "type", ("e0",), "k1", "AAAA")]).body

    with pytest.raises(Damaged, match="not a commit"):
        decode(body.replace(sound, spoiled))
