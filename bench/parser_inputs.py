"""For each parser: what `parser_fuzz.py` feeds it, and what must hold of the result."""

import ast
import io
import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta, timezone
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from hypothesis import strategies as st
from processes import ROOT

from hitherto import Damaged, InvalidInput, Memory
from hitherto.events.commits import (
    Head,
    SealingKey,
    canonical_json,
    chain,
    checked,
    decode,
    read_event,
    seal_content,
    unseal,
)
from hitherto.events.sqlite_log import SqliteLog
from hitherto.language.dates import find_dates
from hitherto.language.extraction import Utterance
from hitherto.language.local import LocalExtractor
from hitherto.memory.records.xmd import given_schema

_SCHEMA = (ROOT / "examples/crm.yml").read_text(encoding="utf-8")
_NUMBERS = """0 00 1 12 13 24 29 31 32 60 99 366 1999 2026 9999 10000 1e999 0.5 1,5 ² ½ ٣ ① -1 2/29
31/02/0000 0001-01-01 9999-12-31T23:59Z 24:00 12:60 0th 31st 5pm +99:99 0月0日"""
_YAML = "&a *a <<: ! !!binary !!int !!set ? - : [ ] { } | > --- %YAML"
_EDGES = [
    *_NUMBERS.split(),
    *["9" * 20, "9" * 5000, "İ", "ſ", "K", "ß", "\n", "\0", "\u200b", "\u0301", "🎉"],
    *".,;:?!'\"()-–/$%&",
]
_ODD_VALUES = st.sampled_from(
    [
        *(None, True, 0, -1, 1.5, 2**63, -(2**63), 10**30, float("inf"), float("nan")),
        *("", " ", "x", "\0", "\ud800", "é" * 300, "9999-12-31T23:59:59-12:00", "0001-01-01"),
        *([], [[]], [None], ["x", "x"], {}, {"": {}}),
    ]
)
_ZONES = st.sampled_from([timezone(timedelta(hours=hours)) for hours in (0, -12, 5.75, 14)])
_TIMES = st.datetimes(datetime(1990, 1, 1), datetime(2040, 1, 1), timezones=_ZONES)  # noqa: DTZ001
_TIMES |= st.sampled_from(["0001-01-03T00:00Z", "9999-12-29T23:59Z"]).map(datetime.fromisoformat)


class Parser(NamedTuple):
    inputs: st.SearchStrategy[Any]
    read: Callable[[Any], object]
    refusal: tuple[type[Exception], ...] = ()


@contextmanager
def dates(scratch: Path) -> Iterator[Parser]:
    def read(given: tuple[str, datetime]) -> None:
        text, free = given[0], 0
        for phrase in find_dates(*given):
            start, end = phrase.span
            assert free <= start < end and text[start:end] == phrase.text
            assert phrase.period.start < phrase.period.end
            free = end

    yield Parser(st.tuples(_texts("language/dates", "tests/language/test_dates.py"), _TIMES), read)


@contextmanager
def extractor(scratch: Path) -> Iterator[Parser]:
    def read(given: tuple[str, datetime]) -> None:
        for claim in LocalExtractor().extract(Utterance(*given)).claims:
            assert claim.subject.strip() and claim.attribute and claim.text
            assert claim.value or claim.mode == "end"
            assert claim.span and 0 <= claim.span[0] < claim.span[1] <= len(given[0])
            assert not (claim.valid_from and claim.valid_to) or claim.valid_from < claim.valid_to

    yield Parser(
        st.tuples(_texts("language/local", "tests/language/reader/test_*.py"), _TIMES), read
    )


@contextmanager
def schema(scratch: Path) -> Iterator[Parser]:
    inputs = _changed(yaml.safe_load(_SCHEMA)).map(yaml.safe_dump) | _spliced(
        st.just(re.split(r"(\s+)", _SCHEMA)), st.sampled_from([*_YAML.split(), "\t", *_EDGES])
    ).map("".join)
    yield Parser(inputs, given_schema, (InvalidInput,))


@contextmanager
def commits(scratch: Path) -> Iterator[Parser]:
    with _filled(scratch), closing(SqliteLog(scratch / "log.db")) as log:
        (stored,) = log.read("default", 0, 1)
        (secret,) = log.secrets("default", [decode(stored.body).envelopes[0].key_id]).values()

    def read(body: bytes) -> None:
        commit = decode(body)
        checked(commit.body, commit.head, Head())
        for envelope in commit.envelopes:
            read_event(unseal(envelope, secret))

    inputs = _changed(json.loads(stored.body)).map(lambda fields: json.dumps(fields).encode())
    yield Parser(inputs | _mangled(stored.body), read, (Damaged,))


@contextmanager
def exports(scratch: Path) -> Iterator[Parser]:
    with _filled(scratch) as memory:
        memory.export(file := io.BytesIO())
        lines, numbers = [json.loads(line) for line in file.getvalue().splitlines()], count()

        def read(content: bytes) -> None:
            target = memory.in_namespace(f"n{next(numbers)}")
            try:
                target.import_(io.BytesIO(content))
            except InvalidInput:
                assert target.log().commits == [], "refused, yet written"
                raise
            assert target.verify().problems == []
            target.facts(all=True), target.log(), target.search("Ada")

        inputs = _changed(lines).map(_chained_again) | _mangled(file.getvalue())
        yield Parser(inputs, read, (InvalidInput,))


PARSERS = {each.__name__: each for each in (dates, extractor, schema, commits, exports)}


def _filled(home: Path) -> Memory:
    memory = Memory(home)
    memory.ingest("Ada lives in Oslo. Ada flies to Lima on May 4.", at="2025-01-10", id="e1")
    memory.set_schema(_SCHEMA)
    memory.write_records([{"type": "Customer", "values": {"name": "Norvik"}}])
    memory.add_alias("Addie", "Ada")
    memory.dream()
    memory.retract("e1")
    return memory


def _texts(package: str, tests: str) -> st.SearchStrategy[str]:
    """The tests' sentences, changed with the words that the package's own tables hold."""
    cells = [cell for text in _strings(tests) for cell in re.split(r"\n| \| ", text)]
    sentences = [cell.split(" ") for cell in cells if 1 <= cell.count(" ") < 25]
    own = {word for text in _strings(f"{package}/**/*.py") for word in re.findall(r"[\w']+", text)}
    words = st.sampled_from(sorted(own)) | st.sampled_from(_EDGES) | st.text(max_size=4)
    starts = st.lists(st.sampled_from(sentences), max_size=2).map(lambda two: sum(two, []))  # noqa: RUF017
    return _spliced(starts, words).map(" ".join)


def _strings(pattern: str) -> list[str]:
    trees = [ast.parse(path.read_bytes()) for path in sorted(ROOT.glob(pattern))]
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node.value for node in nodes if isinstance(node.value, str)]


@st.composite
def _spliced(draw: Any, starts: Any, pieces: Any) -> list[Any]:
    parts = list(draw(starts))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.sampled_from(range(len(parts) + 1)))
        parts[at : at + draw(st.integers(0, 2))] = draw(st.lists(pieces, max_size=2))
    if draw(st.sampled_from(range(40))) == 39:
        at = draw(st.sampled_from(range(len(parts) + 1)))
        repeated = parts[at : at + draw(st.integers(1, 4))]
        parts[at:at] = repeated * (8_000 // (len(str(repeated)) + 1))
    return parts


def _mangled(sound: bytes) -> st.SearchStrategy[bytes]:
    odd = st.sampled_from([b"[" * 100_000, b"1e999", b"9" * 5000, b"\\ud800", b"\xff", b"\n"])
    parts = st.just(re.split(rb"([:,\n])", sound))
    return _spliced(parts, odd | st.binary(max_size=3)).map(b"".join)


@st.composite
def _changed(draw: Any, sound: Any) -> Any:
    """A copy of a JSON value with a part or two dropped, made odd, or taken from elsewhere."""
    whole = json.loads(json.dumps(sound))
    for _ in range(draw(st.integers(1, 2))):
        places = list(_places(whole))
        (parent, key), (other, its_key) = (
            places[draw(st.sampled_from(range(len(places))))] for _ in range(2)
        )
        how = draw(st.sampled_from(["odd", "odd", "moved", "dropped"]))
        if how == "dropped":
            del parent[key]
        else:
            new = draw(_ODD_VALUES) if how == "odd" else other[its_key]
            parent[key] = json.loads(json.dumps(new))
    return whole


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _chained_again(lines: list[Any]) -> bytes:
    head = Head()
    # Lines that are too broken to be chained go in as they are.
    with suppress(Damaged, LookupError, TypeError, ValueError):
        for line in lines[1:]:
            envelopes = [
                seal_content(
                    read_event(canonical_json(each["content"])),
                    each["content"],
                    SealingKey(each["key_id"], b64decode(each["key"])),
                )
                for each in line["events"]
            ]
            head = chain(head, line["recorded_at"], envelopes).head
            line |= {"position": head.position, "hash": head.hash}
        lines[0] |= {"position": head.position, "hash": head.hash}
    return "\n".join(map(json.dumps, lines)).encode()
