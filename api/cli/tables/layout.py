"""The pieces that printed results are made of. Stored text is never markup or a control code."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from datetime import UTC, datetime, time
from typing import Any, cast

from rich import box
from rich.table import Table
from rich.text import Text

from .... import results
from ....memory.views.citations import body_of

Cell = str | Text
Part = str | Table

PLACE_FLAGS: ContextVar[Sequence[str]] = ContextVar("flags", default=())
"""With them a suggested command, once pasted, reaches the memory that the result came from."""

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_EXCERPT_CHARS = 300
_STYLES = {"current": "green", "scheduled": "cyan", "superseded": "yellow", "ended": "yellow"}


def suggest(*words: str) -> str:
    return shlex.join(["hitherto", *words, *PLACE_FLAGS.get()])


def plain(text: object, style: str = "") -> Text:
    return Text(_CONTROLS.sub(" ", str(text)), style)


def excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT_CHARS else text[: _EXCERPT_CHARS - 3] + "..."


def table(headings: Iterable[str], rows: Iterable[Iterable[Cell]], title: str = "") -> Table:
    headings = list(headings)
    grid = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        show_header=any(headings),
        pad_edge=False,
        title=plain(title, "bold") if title else None,
        title_justify="left",
        min_width=len(title),
    )
    for heading in headings:
        grid.add_column(plain(heading), overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return grid


def rows_or(if_empty: str, headings: Iterable[str], rows: Sequence[Iterable[Cell]]) -> list[Part]:
    return [table(headings, rows) if rows else if_empty]


def next_page(cursor: str | None) -> list[str]:
    return [f"More follow: add --cursor {cursor}"] if cursor else []


def when(moment: datetime) -> str:
    if moment.time() == time.min:
        return moment.date().isoformat()
    return moment.isoformat(" ", "minutes").replace("+00:00", "Z")


def period(stretch: results.Period) -> str:
    return f"{when(stretch.start)} to {when(stretch.end)}"


def validity(held: results.Fact | results.Record | results.HeldValue) -> str:
    start = when(held.valid_from)
    return f"{start} to {when(held.valid_to)}" if held.valid_to else f"from {start}"


def window(fact: results.Fact) -> Text:
    is_over = fact.valid_to is not None and fact.valid_to <= datetime.now(UTC)
    status = "true then" if fact.status == "current" and is_over else fact.status
    doubted = [plain("in doubt", "yellow")] if fact.doubted_by else []
    return Text("\n").join([plain(validity(fact)), plain(status, _STYLES[fact.status]), *doubted])


def origin(memory: results.Fact | results.Episode) -> list[str]:
    voice = memory.speaker or (memory.role if memory.role != "user" else None)
    labels = (("by", voice), ("agent", memory.agent), ("session", memory.session))
    return [f"{label} {value}" for label, value in labels if value]


def fact_cell(fact: results.Fact) -> Text:
    others = len(fact.sources) - 1
    source = f"from {fact.sources[0]}" + (f" and {others} more" if others else "")
    marks = [mark for mark in ("inferred", "pinned") if getattr(fact, mark)]
    return with_details(fact.text, [f"fact {fact.id}", *marks, source, *origin(fact)])


def episode_cell(episode: results.Episode, words: str | None = None) -> Text:
    cited = [episode.citation.label] if episode.citation else []
    details = [*cited, f"episode {episode.id}", *origin(episode)]
    return with_details(f'"{words or body_of(episode)}"', details)


def fact_table(facts: Iterable[results.Fact], title: str = "") -> Table:
    return table(("Fact", "Valid"), ((fact_cell(fact), window(fact)) for fact in facts), title)


def with_details(text: str, details: list[str]) -> Text:
    return Text("\n").join([plain(excerpt(text)), plain(", ".join(details), "dim")])


def diff_parts(diff: results.Diff, if_empty: str, title: str = "") -> Iterator[Part]:
    rows = [(plain("+", "green"), fact_cell(fact), window(fact)) for fact in diff.added]
    rows += [(plain("-", "red"), fact_cell(fact), window(fact)) for fact in diff.removed]
    for change in diff.changed:
        was = plain(f"was: {window(change.before).plain}", "dim")
        rows.append(
            (plain("~", "yellow"), fact_cell(change.after), window(change.after) + "\n" + was)
        )
    yield table(("", "Fact", "Valid"), rows, title) if rows else if_empty


def json_cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def field_table(fields: Mapping[str, Any]) -> Table:
    def as_text(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key}: {item}" for key, item in cast(dict[str, Any], value).items())
        return str(value)

    shown = {name: value for name, value in fields.items() if value not in (None, {})}
    return table(("", ""), ((name.replace("_", " "), as_text(v)) for name, v in shown.items()))
