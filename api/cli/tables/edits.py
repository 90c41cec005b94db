"""Dreams, edits and erasures as a person reads them."""

from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel
from rich.table import Table
from rich.text import Text

from .... import results
from .layout import (
    Part,
    diff_parts,
    excerpt,
    fact_table,
    next_page,
    plain,
    rows_or,
    suggest,
    table,
    when,
)

_DRY_RUN = "This was a dry run: nothing was changed."
_PLANNED = {"applied": "would apply", "proposed": "would wait"}


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case results.Dreamt():
            return _dreamt(result)
        case results.Edits():
            count = f"Edits: {len(result.edits)}."
            return [*edit_table(result.edits), count, *next_page(result.next), *_doubts(result)]
        case results.Dreams():
            rows = [
                (run.id, when(run.made_at), str(run.position), _by(run), _statuses(run))
                for run in result.dreams
            ]
            return rows_or("No dreams.", ("Dream", "Made", "Position", "By", "Edits"), rows)
        case results.Reverted():
            return _previewed(result) if result.dry_run else _reverted(result)
        case results.Decided():
            decided = f"Edits decided: {len(result.edits)}. Position {result.position}."
            return [decided, *_revert("To undo", filter(None, [result.id]))]
        case results.Marked():
            undo = _revert("To undo", (edit.id for edit in result.edits))
            outcome = [_DRY_RUN] if result.dry_run else undo
            return [fact_table(result.facts), *outcome] if result.facts else ["No facts."]
        case results.Erasure():
            return _erasure(result)
        case results.Erasures():
            headings = ("Position", "Recorded", "Of", "Episodes", "Key", "Scrubbed")
            return rows_or("No erasures.", headings, list(map(_past_erasure, result.erasures)))
        case _:
            return None


def edit_table(edits: Sequence[results.Edit], title: str = "") -> list[Table]:
    rows = [(_lines(e.id, e.kind, *_run(e)), _change(e), _standing(e)) for e in edits]
    return [table(("Edit", "Change", "Status"), rows, title)] if rows else []


def _doubts(result: results.Edits) -> Iterator[Part]:
    if result.doubted:
        yield f"Facts in doubt: {result.doubted}. To list them: {suggest('facts', '--doubted')}"
        yield f"To settle one: {suggest('settle', 'FACT', '--holds')}, or --ended."


def _dreamt(result: results.Dreamt) -> Iterator[Part]:
    yield from edit_table(result.edits)
    waiting = sum(edit.status == "proposed" for edit in result.edits)
    counts = f"Edits: {len(result.edits)}, of which {waiting}"
    if result.dry_run:
        yield f"{counts} would wait for review."
    else:
        yield f"Dream {result.id}, position {result.position}. {counts} wait for review."
    if result.held:
        yield result.held
    if result.dry_run:
        yield _DRY_RUN
    elif waiting:
        yield f"To apply them: {suggest('dream', 'approve', result.id)}"


def _previewed(result: results.Reverted) -> Iterator[Part]:
    yield from edit_table(result.edits, "To revert")
    if result.diff and result.edits:
        yield from diff_parts(result.diff, "No fact would change.", "Facts that would change")
        if result.diff.truncated:
            yield "More facts would change than are shown."
    yield from _dependents(result)
    yield f"Edits to revert: {len(result.edits)}. {_DRY_RUN}"


def _reverted(result: results.Reverted) -> Iterator[Part]:
    yield f"Edits reverted: {len(result.edits)}. Position {result.position}."
    yield from _dependents(result)
    if result.id:
        span = ("--from-known-at", str(result.position - 1), "--known-at", str(result.position))
        yield f"To see what changed: {suggest('diff', *span)}"
        yield from _revert("To undo", [result.id])


def _dependents(result: results.Reverted) -> Iterator[Part]:
    yield from edit_table(result.dependents, "Later edits that depend on them, and stay")
    yield from _revert("To revert those too", (edit.id for edit in result.dependents))


def _run(edit: results.Edit) -> list[str]:
    return [f"dream {edit.dream}"] if edit.dream and edit.position else []


def _change(edit: results.Edit) -> Text:
    before = [f"{each.text} ({each.id})" for each in edit.originals] or [edit.before]
    lines = [plain(f"- {excerpt(text)}", "red") for text in before]
    lines.append(plain(f"+ {excerpt(edit.after)}", "green"))
    lines.append(plain(edit.reason, "dim"))
    if edit.confidence < 1:
        lines.append(plain(f"confidence {edit.confidence:.2f}", "dim"))
    return Text("\n").join(lines)


def _standing(edit: results.Edit) -> Text:
    if edit.position is None:
        return _lines(_PLANNED[edit.status], f"by {_by(edit)}")
    return _lines(edit.status, f"by {_by(edit)}", when(edit.made_at), f"position {edit.position}")


def _by(made: results.Edit | results.Dream) -> str:
    return f"{made.author} (key {made.api_key})" if made.api_key else made.author


def _lines(first: str, *others: str) -> Text:
    return Text("\n").join([plain(first), *(plain(other, "dim") for other in others)])


def _statuses(run: results.Dream) -> str:
    return ", ".join(f"{count} {status}" for status, count in run.statuses.items()) or "none"


def _revert(purpose: str, ids: Iterable[str]) -> list[str]:
    flags = [word for each in ids for word in ("--edit", each)]
    return [f"{purpose}: {suggest('dream', 'revert', *flags)}"] if flags else []


def _erasure(erasure: results.Erasure) -> Iterator[Part]:
    counts = {"episodes": len(erasure.episodes), "facts": erasure.facts}
    counts |= {"records": erasure.records, "edits": erasure.edits, "events in all": erasure.events}
    if erasure.events:
        done = "It would erase" if erasure.dry_run else f"Erased at position {erasure.position}"
        yield f"{done}. " + ", ".join(f"{name}: {n:,}" for name, n in counts.items()).capitalize()
    for label, names in (
        ("Names looked for", erasure.names),
        ("Extracted again", erasure.extracted_again),
        ("Also in the copies", erasure.copies),
    ):
        if names:
            yield excerpt(f"{label}: {', '.join(names)}")
    if erasure.excerpts:
        rows = [(e.id, when(e.at), e.speaker or "", e.text) for e in erasure.excerpts]
        yield table(("Episode", "Said", "By", "Text"), rows)
        if hidden := len(erasure.episodes) - len(rows):
            yield f"and {hidden:,} more; --json lists their ids"


def _past_erasure(erasure: results.PastErasure) -> tuple[str, ...]:
    episodes = "all" if erasure.scope == "namespace" else excerpt(", ".join(erasure.episodes))
    scrubbed = "yes" if erasure.scrubbed else "not yet"
    recorded = when(erasure.recorded_at)
    return str(erasure.position), recorded, erasure.scope, episodes, erasure.api_key or "", scrubbed
