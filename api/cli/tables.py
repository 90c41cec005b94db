"""Each result as a person reads it."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table

from ...events.claims import Claim
from ...memory.views import results
from ...memory.views.results import Hit
from . import (
    backup_tables,
    document_tables,
    dream_tables,
    erasure_tables,
    import_tables,
    key_tables,
    record_tables,
    summary_tables,
    sync_tables,
)
from .diff_tables import diff_parts
from .hints import suggest
from .layout import (
    Cell,
    Part,
    episode_cell,
    excerpt,
    fact_cell,
    fact_table,
    next_page,
    period,
    plain,
    rows_or,
    table,
    validity,
    when,
    window,
    with_details,
)

_PIPE_COLUMNS = 1_000
"""So wide that a line stays whole for `grep`."""
_EVENTS_PER_COMMIT = 5


def show(result: BaseModel) -> None:
    # A terminal that lacks a character shows its code rather than a traceback.
    cast("io.TextIOWrapper", sys.stdout).reconfigure(errors="backslashreplace")
    console = Console(width=None if sys.stdout.isatty() else _PIPE_COLUMNS)
    for number, part in enumerate(_parts(result)):
        if number and isinstance(part, Table):
            console.print()
        # A line is not broken, so that a command in it can be pasted.
        is_line = isinstance(part, str)
        console.print(plain(part) if is_line else part, soft_wrap=is_line)


def _parts(result: BaseModel) -> Iterable[Part]:
    for others in (
        backup_tables,
        document_tables,
        import_tables,
        sync_tables,
        dream_tables,
        erasure_tables,
        key_tables,
        record_tables,
        summary_tables,
    ):
        if (parts := others.parts(result)) is not None:
            return parts
    match result:
        case results.Table():
            rows = [list(map(_cell, row)) for row in result.rows]
            return rows_or("No rows.", result.columns, rows)
        case results.Digests():
            rows = [(name, str(d.position), d.digest) for name, d in result.namespaces.items()]
            return rows_or("No namespaces.", ("Namespace", "Position", "Digest"), rows)
        case results.Ingested():
            return _ingested(result)
        case results.ChatIngested():
            return _file_ingested(result)
        case results.BatchIngested():
            rows = [(item.id, item.status, item.error or "") for item in result.episodes]
            return rows_or("Nothing is pending or failed.", ("Episode", "Status", "Cause"), rows)
        case results.Retracted():
            changes = _titled(("Removed", result.removed), ("Reopened", result.reopened))
            return [f"Retracted at position {result.position}.", *changes]
        case results.Written():
            return [f"Done at position {result.position}."]
        case results.Extracted():
            return _extracted(result)
        case results.Searched():
            return _hits(result.results)
        case results.Asked():
            return _asked(result)
        case results.Facts():
            more = next_page(result.next)
            return [fact_table(result.facts), *more] if result.facts else ["No facts."]
        case results.Episodes():
            said = [(episode_cell(each), when(each.at)) for each in result.episodes]
            return [*rows_or("No episodes.", ("Episode", "Said"), said), *next_page(result.next)]
        case results.EpisodeDetail():
            fields = result.episode.model_dump(mode="json")
            return [_fields(fields), *_titled(("Facts", result.facts))]
        case results.History():
            return _history(result)
        case results.Why():
            return _why(result)
        case results.Diff():
            return [*diff_parts(result, "Nothing changed."), *_if_truncated(result.truncated)]
        case results.Log():
            return _log(result)
        case results.Entities():
            rows = [
                (each.name, ", ".join(each.aliases), str(each.current_facts), str(each.facts))
                for each in result.entities
            ]
            listed = rows_or("No entities.", ("Entity", "Aliases", "Current", "All facts"), rows)
            return [*listed, *_if_truncated(result.truncated)]
        case results.Aliases():
            rows = [(each.alias, each.entity) for each in result.aliases]
            return rows_or("No aliases.", ("Alias", "Entity"), rows)
        case results.Namespaces():
            rows = [(each.name, str(each.position)) for each in result.namespaces]
            return rows_or("Nothing has been written yet.", ("Namespace", "Position"), rows)
        case results.Verified():
            passed = f"OK: the chain is intact and the graph equals a replay of {result.position}"
            return result.problems or [f"{passed} commits.", f"Digest {result.digest}"]
        case _:
            return [_fields(result.model_dump(mode="json", exclude={"notices"}))]


def _ingested(result: results.Ingested) -> Iterator[Part]:
    episode = result.episode
    yield f"Episode {episode.id} is stored at position {result.position} ({episode.status})."
    if episode.error:
        yield f"Its extraction failed: {episode.error} Try `{suggest('retry')}`."
    elif episode.status == "done" and not result.facts:
        yield "It states no fact. Search still finds its text."
    yield from _titled(("Facts", result.facts), ("Superseded", result.superseded))
    yield from record_tables.changes(result.changed)
    yield from record_tables.set_aside("Unmapped", result.unmapped)
    yield from record_tables.set_aside("Rejected", result.rejected)


def _file_ingested(result: results.ChatIngested) -> Iterator[Part]:
    yield (
        f"Episodes added: {result.added}. Already stored: {result.already_stored}. "
        f"Position: {result.position}."
    )
    if result.failed:
        yield f"Extractions failed: {result.failed}. `{suggest('retry')}` tries them again."


def _extracted(result: results.Extracted) -> Iterator[Part]:
    rows = [
        (claim.text, claim.subject, claim.attribute, _change(claim), _timing(claim))
        for claim in result.claims
    ]
    yield from rows_or("No claims.", ("Claim", "Subject", "Attribute", "Value", "When"), rows)
    yield from record_tables.extracted(result.records)
    yield from record_tables.set_aside("Unmapped", result.unmapped)
    yield from record_tables.set_aside("Rejected", result.rejected)
    dates = [
        (date.text, when(date.start), when(date.end), "ambiguous" if date.ambiguous else "")
        for date in result.dates
    ]
    if dates:
        yield table(("Date", "Start", "End", ""), dates)


def _change(claim: Claim) -> str:
    return f"{claim.mode} {'not ' if claim.polarity == 'negative' else ''}{claim.value}"


def _timing(claim: Claim) -> str:
    start = claim.valid_from and f"from {when(claim.valid_from)}"
    end = claim.valid_to and f"until {when(claim.valid_to)}"
    return " ".join(filter(None, (start, end, claim.happened and period(claim.happened))))


def _hits(hits: Sequence[Hit]) -> list[Part]:
    def cells(hit: Hit) -> tuple[Cell, Cell]:
        if isinstance(hit, results.FactHit):
            return fact_cell(hit), window(hit)
        if isinstance(hit, results.EpisodeHit):
            return episode_cell(hit), f"said {when(hit.at)}"
        return with_details(hit.text, [f"record {hit.id}"]), validity(hit)

    rows = [(f"{hit.score:.2f}", *cells(hit)) for hit in hits]
    return rows_or("Nothing found.", ("Score", "Memory", "Valid"), rows)


def _asked(result: results.Asked) -> Iterator[Part]:
    if result.found is None:
        yield from _hits(result.evidence)
        return
    yield result.answer or "Memory does not hold the answer."
    if result.table:
        yield f"Query: {result.query}"
        yield from _parts(result.table)
    if cited := [hit for hit in result.evidence if hit.id in result.citations]:
        yield from _hits(cited)


def _history(result: results.History) -> Iterator[Part]:
    if not result.facts:
        yield f"Nothing is known of {result.name}. `{suggest('entities')}` lists the names."
        return
    also = f" (also {', '.join(result.aliases)})" if result.aliases else ""
    yield fact_table(result.facts, result.name + also)
    yield from _if_truncated(result.truncated)


def _why(result: results.Why) -> Iterator[Part]:
    def said(title: str, evidence: Sequence[results.Source]) -> Table:
        rows = ((episode_cell(e.episode, e.words), when(e.episode.at)) for e in evidence)
        return table(("Words", "Said"), rows, title)

    yield fact_table([result.fact])
    yield said("Because", result.sources)
    successor = [result.superseded_by] if result.superseded_by else []
    yield from _titled(("It replaced", result.supersedes), ("It was replaced by", successor))
    if result.ended_by:
        yield said("It was ended by", [result.ended_by])
    yield from dream_tables.edit_table(result.edits, "Edits behind this")


def _log(result: results.Log) -> Iterator[Part]:
    rows: list[tuple[str, str, str]] = []
    for commit in result.commits:
        lines = [_event(event) for event in commit.events[:_EVENTS_PER_COMMIT]]
        if hidden := len(commit.events) - len(lines):
            lines.append(f"and {hidden} more; --json shows all")
        recorded = commit.recorded_at.strftime("%Y-%m-%d %H:%M:%SZ")
        rows.append((str(commit.position), recorded, lines[0]))
        rows += [("", "", line) for line in lines[1:]]
        rows += [("", "", f"with the key {commit.api_key}")] if commit.api_key else []
    yield from rows_or("The log is empty.", ("Position", "Recorded", "Event"), rows)
    if result.next:
        yield f"For earlier commits add --known-at {result.next}"


def _event(event: Mapping[str, Any]) -> str:
    names = ("record", "episode", "edit", "dream", "name", "source", "change", "id", "scope")
    about = next(event[key] for key in names if key in event)
    detail = next((event[key] for key in ("text", "error", "reason", "value") if key in event), "")
    if "edit" in event:
        detail = f"{event['kind']}: {event['before']} -> {event['after']}"
    elif "record" in event:
        detail = (
            f"{event['record_type']} {'deleted' if event['deletes'] else _cell(event['values'])}"
        )
    elif "claims" in event:
        detail = " ".join(dict.fromkeys(claim["text"] for claim in event["claims"])) or "none"
    return excerpt(f"{event['type'].replace('_', ' ')} {about}" + (f": {detail}" if detail else ""))


def _cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fields(fields: Mapping[str, Any]) -> Table:
    def spelled(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key}: {item}" for key, item in cast(dict[str, Any], value).items())
        return str(value)

    shown = {name: value for name, value in fields.items() if value not in (None, {})}
    return table(("", ""), ((name.replace("_", " "), spelled(v)) for name, v in shown.items()))


def _titled(*groups: tuple[str, Sequence[results.Fact]]) -> list[Part]:
    return [fact_table(facts, title) for title, facts in groups if facts]


def _if_truncated(truncated: bool) -> list[Part]:
    return ["There are more: raise --limit."] if truncated else []
