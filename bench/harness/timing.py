"""Speed, side by side. The systems take turns on one core, so that noise falls on all alike."""

import json
import os
import random
import re
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean, median
from uuid import uuid4

import numpy as np
import simsimd

from . import stores
from .cosine import open_encoder
from .interface import Failure
from .manifests import Row
from .running import STARTERS, TOP_K, Running, Timed, cold_search

_ROUNDS = 5
_PER_ROUND = 40

Trial = Callable[[Row], Timed]
"""Searches for a fact."""


def measure(systems: Sequence[str], work: Path, size: int, seconds: float) -> Iterator[Row]:
    """A row for each search and each reading of memory. A system gets about `seconds` for each
    kind of warm search, but at least five searches."""
    folders = {name: stores.built(work, name, size) for name in systems}
    facts = stores.read_facts(work, size)
    # Questions come from the first half, so that they have an answer at each moment of the second.
    asked = random.Random(1).sample(facts[: size // 2], size // 2)
    questions = {name: cycle(asked) for name in (*systems, "floor")}
    moments = {"as_of": [fact["at"] for fact in facts[size // 2 :]]}
    if "hitherto" in folders:
        positions = json.loads((folders["hitherto"] / stores.POSITIONS).read_bytes())
        moments["known_at"] = positions[len(positions) // 2 :]

    if "hitherto" in folders:  # It saves its index, as its first search after an upgrade would.
        cold_search("hitherto", work, folders["hitherto"], asked[-1]["question"])

    with _on_one_core(), ExitStack() as stack:
        running: dict[str, Running] = {}
        for name, folder in folders.items():
            running[name] = stack.enter_context(closing(STARTERS[name](work, folder)))
            running[name].search(next(questions[name])["question"])
        trials = {(name, "warm"): partial(_plain, each) for name, each in running.items()}
        encoder = stack.enter_context(closing(open_encoder(work)))
        trials["floor", "warm"] = _floor(encoder, size)
        for name, each in running.items():
            for clock in each.clocks:
                trials[name, clock] = partial(_in_the_past, each, clock, moments[clock])
        yield from _in_rounds(trials, questions, seconds)
        for name, each in running.items():
            yield {"system": name, "measure": "memory", "value": _resident_mib(each.pid)}
        writes = {(n, "after_write"): partial(_after_a_write, e) for n, e in running.items()}
        yield from _in_rounds(writes, questions, seconds, rounds=3)

    with _on_one_core():
        for name, folder in folders.items():
            trial = partial(_cold, name, work, folder)
            yield from _rows(name, "cold", _repeat(trial, questions[name], 5, 3 * seconds))


def summary(rows: Sequence[Row]) -> Row:
    """By system, then measure and size. Times are in milliseconds."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["system"], f"{row['measure']} {row['size']}"), []).append(row)
    summed: Row = {}
    for (system, what), group in groups.items():
        values = [row["value"] for row in group]
        figures = {"n": len(values), "median": round(median(values), 2)}
        if len(values) >= 20:
            figures["p95"] = round(float(np.percentile(values, 95)), 2)
        if system != "floor" and "found" in group[0]:
            figures["found"] = round(fmean(row["found"] for row in group), 2)
        summed.setdefault(system, {})[what] = figures
    return summed


def _in_rounds(
    trials: Mapping[tuple[str, str], Trial],
    questions: Mapping[str, Iterator[Row]],
    seconds: float,
    rounds: int = _ROUNDS,
) -> Iterator[Row]:
    for _ in range(rounds):
        for (name, what), trial in trials.items():
            done = _repeat(trial, questions[name], _PER_ROUND, seconds / rounds)
            yield from _rows(name, what, done)


def _repeat(
    trial: Trial, questions: Iterator[Row], times: int, seconds: float
) -> list[tuple[Row, Timed]]:
    """At least once."""
    done, deadline = [], time.monotonic() + seconds
    while not done or (len(done) < times and time.monotonic() < deadline):
        done.append((fact := next(questions), trial(fact)))
    return done


def _rows(system: str, what: str, done: Sequence[tuple[Row, Timed]]) -> Iterator[Row]:
    for fact, (seconds, texts) in done:
        if not texts:
            raise Failure(f"{system} found nothing for {fact['question']!r} ({what}).")
        found = any(fact["text"] in text for text in texts)
        yield {"system": system, "measure": what, "value": 1_000 * seconds, "found": found}


def _plain(system: Running, fact: Row) -> Timed:
    return system.search(fact["question"])


def _in_the_past(system: Running, clock: str, moments: Sequence[object], fact: Row) -> Timed:
    moment = random.Random(fact["question"]).choice(moments)
    return system.search(fact["question"], **{clock: moment})


def _after_a_write(system: Running, fact: Row) -> Timed:
    who, what = (uuid4().hex[:8].title() for _ in range(2))
    text = f"{who} lives in {what}."
    claim = {"subject": who, "attribute": "home", "value": what, "text": text}
    system.write({"text": text, "claims": [claim]})
    return _plain(system, fact)


def _cold(system: str, work: Path, folder: Path, fact: Row) -> Timed:
    return cold_search(system, work, folder, fact["question"])


def _floor(encoder: stores.LocalEncoder, size: int) -> Trial:
    """The query's vector, and one exact scan of as many 8-bit vectors as there are facts."""
    matrix = np.random.default_rng(0).integers(-127, 128, (size, stores.DIMENSIONS), np.int8)

    def trial(fact: Row) -> Timed:
        started = time.perf_counter()
        vector = encoder.encode([fact["question"]], True)
        vector = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)
        scores = np.asarray(simsimd.cdist(vector, matrix, metric="dot"))[0]
        best = np.argpartition(scores, -TOP_K)[-TOP_K:]
        return time.perf_counter() - started, [*map(str, best)]

    return trial


@contextmanager
def _on_one_core() -> Generator[None]:
    """Processes and threads that start meanwhile stay on it."""
    if not hasattr(os, "sched_setaffinity"):
        raise Failure("The speed run needs Linux, to hold each system to one core.")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _resident_mib(pid: int) -> float:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1_024
