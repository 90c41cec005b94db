"""Scores and times Hitherto beside plain cosine, plain BM25, Mem0 and openclaw-supermemory."""

import argparse
import json
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import conversations
import scenarios

from hitherto import HithertoError

from . import checks, installs, page, prompts, scoring
from .interface import Failure, System
from .manifests import Row, provenance, save
from .systems import LABELS, opened

_TIMED = ["hitherto", "mem0", "openclaw"]
_SIZES = [10_000, 100_000]

_REACHING_A_MODEL = [f"HITHERTO_{name}" for name in ("EXTRACTOR", "OPENAI_URL", "OPENAI_TIMEOUT_S")]


def install(given: argparse.Namespace) -> None:
    """Installs each peer from PyPI in an environment of its own, and fetches its model."""
    for peer in given.systems:
        installs.install(peer, given.work, given.installer)


def score_prompts(given: argparse.Namespace) -> None:
    """What a prompt of a fixed size holds, on the lives or on Memora."""
    if not given.files and given.data_set == "memora":
        raise Failure("Memora is not in this repository. Name its files.")
    groups, sets = defaultdict[str, dict[Path, list[checks.Case]]](dict), {}
    for path in given.files or checks.OWN_LIVES:
        cases = checks.read(given.data_set, path)
        groups[cases[0].group][path] = cases
    for on, files in groups.items():
        cases = [case for each in files.values() for case in each]
        score = partial(prompts.score, cases=cases, budget=prompts.BUDGETS[given.data_set])
        sets[on] = _score(given, on, [*files], score)
    print(page.prompt_table(sets))


def recall(given: argparse.Namespace) -> None:
    """Evidence recall at 5, 10 and 20."""
    read = conversations.read(given.data_set, given.path)[: given.limit]
    if not any(probe.evidence for each in read for probe in each.probes):
        raise Failure(f"No question in {given.path} has evidence that names a turn.")
    runs = _score(given, given.data_set, [given.path], partial(scoring.recall, conversations=read))
    print(page.recall_table(given.data_set, runs))


def changing_facts(given: argparse.Namespace) -> None:
    """Scenarios of changing facts."""
    sets = {}
    for path in given.files or scenarios.OWN_FILES:
        try:
            score = partial(scoring.changing_facts, cases=scenarios.read(path))
            sets[path.stem] = _score(given, path.stem, [path], score)
        except (KeyError, TypeError, json.JSONDecodeError) as error:
            raise Failure(f"{path} is no file of scenarios: {error!r}") from error
    print(page.scenario_table(sets))


def answer(given: argparse.Namespace) -> None:
    """Answer accuracy. It needs a language model, and carries on from where it stopped."""
    from . import answers

    read = conversations.read(given.data_set, given.path)[: given.limit]
    setup = answers.Setup(given.answer_model, given.judge_model, given.extract_with, given.top_k)
    for name in given.systems:
        manifest = {"on": given.data_set, "system": name} | provenance([given.path])
        system = partial(opened, name, given.work, setup.extract_with)
        run_name = f"answers-{given.data_set.lower()}-{name}"
        summary = answers.run(system, read, setup, given.out, run_name, manifest)
        _flag(name, summary)
        for category, each in summary["scores"].items():
            counts = "{n} questions, {failed_calls} failed calls, {tokens} tokens".format(**each)
            print(f"{LABELS[name]}, {category}: {page.percent(each['accuracy'])} ({counts})")


def build_stores(given: argparse.Namespace) -> None:
    """Fills the stores that `speed` searches."""
    from . import stores

    for size in given.sizes:
        for name in given.systems:
            started = time.monotonic()
            stores.build(given.work, name, size)
            print(f"{LABELS[name]}, {size:,} facts: {time.monotonic() - started:.0f} s", flush=True)


def speed(given: argparse.Namespace) -> None:
    """Search times, memory and installed size, side by side."""
    from . import stores, timing

    for size in given.sizes:
        for name in given.systems:
            stores.built(given.work, name, size)
    manifest = provenance(stores.facts_file(given.work, size) for size in given.sizes)
    versions = {name: installs.versions(name, given.work) for name in given.systems}
    weights = {name: round(installs.installed_mib(name, given.work)) for name in given.systems}
    rows: list[Row] = []
    for done, size in enumerate(given.sizes, 1):
        measured = timing.measure(given.systems, given.work, size, given.seconds)
        rows += [row | {"size": size} for row in measured]
        manifest |= {"sizes": given.sizes[:done], "figures": timing.summary(rows)}
        manifest |= {"installed_mib": weights, "packages": versions}
        save(given.out, "speed", manifest, rows)
    print(page.speed_table(manifest))


def write_page(given: argparse.Namespace) -> None:
    """Writes the tables and the plot of docs/benchmarks.md from bench/results."""
    from . import plot

    if given.publish:
        for pattern in ("prompts-*.json", "recall-*.json", "scenarios-*.json", "speed.json"):
            for manifest in given.out.glob(pattern):
                shutil.copy(manifest, page.RESULTS)
    text = page.filled(page.PAGE.read_text(encoding="utf-8"), page.RESULTS)
    page.PAGE.write_text(text, encoding="utf-8")
    results = page.read(page.RESULTS, "recall"), page.read_speed(page.RESULTS)
    if not any(results):
        raise Failure("bench/results has no recall and no speed to plot.")
    plot.draw(*results, page.PAGE.with_suffix(".svg"))


def _score(
    given: argparse.Namespace,
    on: str,
    data: list[Path],
    score: Callable[[System], tuple[list[Row], Row]],
) -> dict[str, Row]:
    runs = {}
    for name in given.systems:
        manifest = {"on": on, "system": name} | provenance(data)
        with opened(name, given.work) as system:
            rows, summary = score(system)
            runs[name] = manifest | summary | {"about": system.describe()}
        save(given.out, f"{given.command}-{on.lower()}-{name}", runs[name], rows)
        _flag(name, summary)
    return runs


def _flag(name: str, summary: Row) -> None:
    if barren := summary.get("sessions_without_memories"):
        some = ", ".join(barren[:5]) + (" and more" if len(barren) > 5 else "")
        print(f"{LABELS[name]} made no memories of {len(barren)} sessions: {some}", file=sys.stderr)


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python bench/harness", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    data_sets = {name.lower(): name for name in conversations.DATA_SETS}

    def command(name: str, run: Callable[..., None], systems: Sequence[str] = ()) -> Callable:
        added = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        added.set_defaults(run=run)
        work = installs.ROOT / "build" / "harness"
        added.add_argument("--work", type=Path, default=work, help="for environments and stores")
        added.add_argument("--out", type=Path, help="for results; by default runs/ in --work")
        if systems:
            added.add_argument("--systems", nargs="+", choices=systems, default=systems)
        return added.add_argument

    option = command("install", install, [*installs.PINS])
    option("--installer", default=installs.default_installer(), help="pip, or the uv program")
    option = command("prompts", score_prompts, [*LABELS])
    option("data_set", type=str.lower, choices=prompts.BUDGETS)
    option("files", type=Path, nargs="*", help="by default the lives of bench/lives")
    for name, run in (("recall", recall), ("answers", answer)):
        option = command(name, run, [*LABELS])
        option("data_set", type=lambda s: data_sets.get(s.lower(), s), choices=data_sets.values())
        option("path", type=Path)
        option("--limit", type=_at_least(1), help="only so many conversations")
    option("--answer-model", default="claude-haiku-5-5")
    option("--judge-model", default="claude-sonnet-5-5")
    option("--extract-with", metavar="MODEL", help="each system's own extraction, by this model")
    option("--top-k", type=_at_least(1), default=10)
    command("scenarios", changing_facts, [*LABELS])("files", type=Path, nargs="*")
    for name, run in (("stores", build_stores), ("speed", speed)):
        option = command(name, run, _TIMED)
        option("--sizes", type=_at_least(100), nargs="+", default=_SIZES)
    option("--seconds", type=_at_least(1), default=5, help="for each system and kind of search")
    command("page", write_page)("--publish", action="store_true", help="take in --out first")
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    given = _parser().parse_args(arguments)
    kept = {"HITHERTO_HOME", *(_REACHING_A_MODEL if given.run is answer else ())}
    for name in [name for name in os.environ if name.startswith("HITHERTO_")]:
        if name not in kept and not name.startswith("HITHERTO_TEST_"):
            del os.environ[name]  # The manifests say that its settings are the defaults.
    given.work = given.work.resolve()
    given.out = given.out or given.work / "runs"
    try:
        given.run(given)
    except (Failure, HithertoError, OSError, ValueError) as error:
        raise SystemExit(f"Error: {error}") from error
