"""The log, namespaces, keys and backups as a person reads them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel
from rich.table import Table

from .... import results
from .layout import Part, excerpt, json_cell, rows_or, table, when

_EVENTS_PER_COMMIT = 5


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case results.KeyMade():
            return ["This secret is not shown again:", result.secret, _keys([result.key])]
        case results.KeyChanged():
            return [f"The key {result.key.name} is revoked."]
        case results.ApiKeys(keys=[]):
            return ["There are no keys, so the server answers on loopback only, and asks for none."]
        case results.ApiKeys():
            return [_keys(result.keys)]
        case results.Digests():
            rows = [(name, str(d.position), d.digest) for name, d in result.namespaces.items()]
            return rows_or("No namespaces.", ("Namespace", "Position", "Digest"), rows)
        case results.Log():
            return _log(result)
        case results.Namespaces():
            rows = [(each.name, str(each.position)) for each in result.namespaces]
            return rows_or("Nothing has been written yet.", ("Namespace", "Position"), rows)
        case results.Verified():
            passed = f"OK: the chain is intact and the graph equals a replay of {result.position}"
            return result.problems or [f"{passed} commits.", f"Digest {result.digest}"]
        case results.ModelChecked():
            read = [(e.name, "yes" if e.passed else "no", e.wanted, e.got) for e in result.examples]
            shown = [table(("Example", "Right", "Wanted", "Got"), read)] if read else []
            return [*shown, result.verdict]
        case results.Backup():
            return _backup(result)
        case _:
            return None


def _keys(keys: Iterable[results.ApiKey]) -> Table:
    headings = ("Key", "Status", "Role", "Namespaces", "Fields", "Calls a minute", "Expires")
    return table(headings, map(_key, keys))


def _key(key: results.ApiKey) -> list[str]:
    fields = [*key.read_fields, *(f"{path} (write)" for path in key.write_fields)]
    return [
        key.name,
        key.status,
        key.role,
        ", ".join(key.namespaces),
        ", ".join(fields) or "all",
        f"{key.rate:,}",
        when(key.expires) if key.expires else "never",
    ]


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
        change = "deleted" if event["deletes"] else json_cell(event["values"])
        detail = f"{event['record_type']} {change}"
    elif "claims" in event:
        detail = " ".join(dict.fromkeys(claim["text"] for claim in event["claims"])) or "none"
    return excerpt(f"{event['type'].replace('_', ' ')} {about}" + (f": {detail}" if detail else ""))


def _backup(result: results.Backup) -> list[Part]:
    heading = f"The backup of {when(result.taken_at)} holds"
    if not result.namespaces:
        return [f"{heading} no namespaces."]
    rows = [(name, str(position)) for name, position in result.namespaces.items()]
    return [
        f"{heading}:",
        table(("Namespace", "Position"), rows),
        f"The log: {result.log}",
        f"Erasures and revocations are included up to {when(result.erasures_until)}.",
    ]
