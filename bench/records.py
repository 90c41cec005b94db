"""Scores typed records on xmemory's data sets: two domains and ten shared-expense ledgers.

    python bench/records.py PATH [--from-text | --ask] [--misses]

By default each write is given as records and each read as SQL, both model-written: see `records/`
and `ledgers.py`. That tests the store, and is not comparable with an end-to-end score. It exits
with 1 if an answer is wrong. `--from-text` gives the raw writes to the local extractor and runs the
same SQL. `--ask` gives a model the raw writes and the questions. That is Claude, with
ANTHROPIC_API_KEY, unless HITHERTO_EXTRACTOR is `openai`.

An answer is right when it has exactly the label's comma-separated items, in any order unless the
question asks for one. Letter case, a last full stop and a leading "Dr." or "Professor" are ignored.
Words for nothing ("none", "no ...", "unemployed", "undeclared") equal no rows, a null, or a model's
finding no answer. With `--ask`, a question that states no format is told to give the bare items.
A read whose label does not follow from the writes is listed, and left out of every score.
"""

import argparse
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

import ledgers
import yaml

from hitherto import HithertoError, Memory

_OURS = Path(__file__).with_suffix("")
_DOMAINS = ("corporate", "education")
_PERSONAL = "personal-context.yml"
# The steps have no times. They are a minute apart, after the last date in the ledgers.
_START = datetime(2026, 5, 1, tzinfo=UTC)
_NOTHING = re.compile(r"|none|no \w+|unemployed|undeclared")
_FORMAT = " Answer with just the values, comma-separated, or with the word none."
_TITLES = {
    "structured": "Structured writes, SQL reads",
    "text": "Raw writes by the local extractor, SQL reads",
    "ask": "Raw writes and questions by a model",
}
_PENDING_THIS_WEEK = """
    SELECT what, due_on FROM Commitment
    WHERE user_id = :user AND status = 'pending'
      AND due_on BETWEEN date(as_of(), 'weekday 0', '-6 days') AND date(as_of(), 'weekday 0')
    ORDER BY due_on
"""


@dataclass(frozen=True)
class Write:
    text: str
    records: list[dict[str, Any]]


@dataclass(frozen=True)
class Read:
    text: str
    label: str
    sql: str
    parameters: dict[str, str] = field(default_factory=dict)
    unsupported: str | None = None


@dataclass(frozen=True)
class Story:
    group: str
    name: str
    schema: Path
    steps: list[Write | Read]


def read_stories(path: Path) -> Iterator[Story]:
    for name in _DOMAINS:
        steps, ours = _yaml(path / name / "steps.yml"), _yaml(_OURS / f"{name}.yml")
        if list(ours) != list(range(1, len(steps) + 1)):
            raise ValueError(f"{name} has {len(steps)} steps, and ours are for {len(ours)}")
        paired = [_domain_step(*pair) for pair in zip(steps, ours.values(), strict=True)]
        yield Story(name, name, path / name / "schema.yml", paired)
    if not (files := sorted((path / "splitwise").glob("*.yml"))):
        raise ValueError(f"no ledgers in {path / 'splitwise'}")
    for file in files:
        steps = [_ledger_step(step) for step in _yaml(file)]
        yield Story("ledgers", f"ledger-{file.stem}", _OURS / "ledger-schema.yml", steps)


def _domain_step(step: dict[str, Any], ours: Any) -> Write | Read:
    if ("write" in step) != isinstance(ours, list):
        raise ValueError(f"ours is another kind of step than {step}")
    if "write" in step:
        return Write(step["write"]["query"], ours)
    parts = ours if isinstance(ours, dict) else {"sql": ours}
    return Read(step["read"]["query"], step["read"]["labels"]["single_answer"], **parts)


def _ledger_step(step: dict[str, Any]) -> Write | Read:
    if "write" in step:
        return Write(step["write"]["query"], ledgers.records(step["write"]["query"]))
    question = step["read"]["query"]
    return Read(question, step["read"]["labels"]["single_answer"], *ledgers.query(question))


def _yaml(path: Path) -> Any:
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def items(values: Iterable[object]) -> list[str]:
    texts = (str(value).casefold().strip() for value in values if value is not None)
    bare = (re.sub(r"^(dr\.?|professor) |\.$", "", text) for text in texts)
    return [text for text in bare if not _NOTHING.fullmatch(text)]


def agrees(read: Read, answer: list[str]) -> bool:
    label = items(read.label.split(","))
    return answer == label if "chronological" in read.text else sorted(answer) == sorted(label)


def put(memory: Memory, records: list[dict[str, Any]], at: datetime | str) -> None:
    if rejected := memory.write_records(records, at=at).rejected:
        raise SystemExit(f"A structured write was rejected: {rejected}")


def tell(memory: Memory, write: Write, at: datetime, mode: str) -> bool:
    """Whether a raw write changed a record. A structured one is taken to."""
    if mode == "structured":
        put(memory, write.records, at)
        return True
    told = memory.ingest(write.text, at=at)
    if told.episode.error:
        raise SystemExit(f"An extraction failed, so there is no score. {told.episode.error}")
    return bool(told.changed)


def answer(memory: Memory, read: Read, at: datetime, mode: str) -> list[str]:
    if mode == "ask":
        question = read.text if "Answer with" in read.text else read.text + _FORMAT
        return items((memory.ask(question, as_of=at).answer or "").split(","))
    return items(
        cell for row in memory.sql(read.sql, read.parameters, as_of=at).rows for cell in row
    )


def play(memory: Memory, story: Story, mode: str, *, misses: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    memory.set_schema(story.schema)
    for number, step in enumerate(story.steps, 1):
        at = _START + timedelta(minutes=number)
        if isinstance(step, Write):
            counts.update(writes=1, changing=int(tell(memory, step, at, mode)))
            continue
        given = answer(memory, step, at, mode)
        right = agrees(step, given)
        if step.unsupported:
            counts.update(unsupported=1)
            verdict = "matches" if right else "differs"
            print(
                f"Not scored: {story.name} step {number} (the answer {verdict}).", step.unsupported
            )
            continue
        counts.update(reads=1, right=int(right), empty=int(right and given in ([], ["0"])))
        if misses and not right:
            print(f"Wrong: {story.name} step {number} gave {given}, not {step.label!r}")
    return counts


def report(name: str, counts: Counter[str], mode: str) -> None:
    right, reads = counts["right"], counts["reads"]
    line = (
        f"{name:10} {right:3}/{reads:<3} {right / max(reads, 1):6.1%}  "
        f"{counts['empty']:2} of them empty or zero, {counts['unsupported']} not scored"
    )
    if mode != "structured":
        line += f", {counts['changing']} of {counts['writes']} writes changed a record"
    print(line)


def personal_context(memory: Memory, schema: Path) -> dict[str, bool]:
    """Structured writes in the week of Monday 2 November 2026, and whether each check holds."""

    def record(kind: str, **values: str) -> dict[str, Any]:
        return {"type": kind, "values": {"user_id": "nia"} | values}

    def preference(dimension: str, value: str) -> dict[str, Any]:
        return record("Preference", dimension=dimension, category="travel", value=value)

    def commitment(what: str, first_due: str, **values: str) -> dict[str, Any]:
        handle = f"{what.replace(' ', '-')}-{first_due}"
        values = {"what": what, "due_on": first_due} | values
        return record("Commitment", occurrence_id=handle, **values)

    def rows(sql: str, as_of: str = "2026-11-04") -> list[list[Any]]:
        return memory.sql(sql, {"user": "nia"} if ":user" in sql else None, as_of=as_of).rows

    memory.set_schema(schema)
    monday = [
        record("Person", name="Nia"),
        preference("seat_position", "aisle"),
        preference("overnight_flights", "avoid"),
        commitment("exam", "2026-11-04"),
        commitment("call", "2026-11-03"),
        commitment("dinner", "2026-11-07"),
        commitment("tax return", "2026-11-08"),
        commitment("dentist", "2026-11-09"),
        commitment("haircut", "2026-11-01"),
        commitment("exam", "2026-11-05", user_id="bo"),
    ]
    tuesday = [
        preference("seat_position", "window"),
        commitment("exam", "2026-11-04", due_on="2026-11-06"),
        commitment("call", "2026-11-03", status="done"),
        commitment("dinner", "2026-11-07", status="cancelled"),
    ]
    put(memory, monday, "2026-11-02")
    put(memory, tuesday, "2026-11-03")

    travel = rows("SELECT value FROM Preference WHERE category = 'travel' ORDER BY dimension")
    exams = "SELECT id, due_on FROM Commitment WHERE user_id = :user AND what = 'exam'"
    before, after = rows(exams, as_of="2026-11-02T12:00"), rows(exams)
    pending = [["exam", "2026-11-06"], ["tax return", "2026-11-08"]]
    return {
        "two travel preferences are two records": travel == [["avoid"], ["window"]],
        "a rescheduled exam is one record": (
            [due for _, due in before] == ["2026-11-04"] and after == [[before[0][0], "2026-11-06"]]
        ),
        "what is pending this week is one query": rows(_PENDING_THIS_WEEK) == pending,
    }


def run(memory: Memory, path: Path, stories: list[Story], mode: str, *, misses: bool) -> bool:
    """Whether the store passed. An extractor's score is no part of that."""
    # A back end that the environment names may hold an earlier run.
    prefix = f"records-{uuid4().hex[:8]}-"
    schemas = [file for file in sorted(path.rglob("*.yml")) if "objects" in _yaml(file)]
    for file in schemas:
        memory.in_namespace(prefix + "schemas").set_schema(file, dry_run=True)
    print("Schemas that load:", ", ".join(str(file.relative_to(path)) for file in schemas))
    checks = personal_context(memory.in_namespace(prefix + "personal"), path / _PERSONAL)
    for check, holds in checks.items():
        print(f"{_PERSONAL}, structured: {check}: {'yes' if holds else 'NO'}")

    print(f"\n{_TITLES[mode]}")
    groups: dict[str, Counter[str]] = {}
    for story in stories:
        counts = play(memory.in_namespace(prefix + story.name), story, mode, misses=misses)
        groups.setdefault(story.group, Counter()).update(counts)
    total = sum(groups.values(), Counter())
    for name, counts in (groups | {"all": total}).items():
        report(name, counts, mode)
    return all(checks.values()) and (mode != "structured" or total["right"] == total["reads"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, help="the folder with corporate, education, splitwise")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--from-text", action="store_true", help="write with the local extractor")
    modes.add_argument("--ask", action="store_true", help="write and answer with a model")
    parser.add_argument("--misses", action="store_true", help="list an extractor's wrong answers")
    arguments = parser.parse_args()
    service = "openai" if os.getenv("HITHERTO_EXTRACTOR", "").lower() == "openai" else "claude"
    if arguments.ask and service == "claude" and not os.environ.get("ANTHROPIC_API_KEY"):
        parser.error("--ask needs ANTHROPIC_API_KEY, or HITHERTO_EXTRACTOR=openai")
    try:
        stories = list(read_stories(arguments.path))
    except (OSError, ValueError, KeyError, TypeError, yaml.YAMLError) as error:
        parser.error(f"cannot read the data set: {type(error).__name__}: {error}")

    mode = "ask" if arguments.ask else "text" if arguments.from_text else "structured"
    misses = arguments.misses or mode == "structured"
    # Only `ask` searches, so only it needs vectors.
    settings = (
        {"extractor": service} if arguments.ask else {"extractor": "local", "embeddings": "none"}
    )
    try:
        with tempfile.TemporaryDirectory() as home, Memory(home, **settings) as memory:
            passed = run(memory, arguments.path, stories, mode, misses=misses)
    except HithertoError as error:
        raise SystemExit(f"{type(error).__name__}: {error}") from error
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
