"""Dreams and edits as a person reads them."""

from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel
from rich.table import Table
from rich.text import Text

from ...memory.dreams import results
from .layout import excerpt, fact_table, plain, table, when

_DRY_RUN = "This was a dry run: nothing was changed."


def parts(result: BaseModel) -> Iterable[str | Table] | None:
    match result:
        case results.Dreamt():
            return _dreamt(result)
        case results.Edits():
            more = [f"More follow: add --cursor {result.next}"] if result.next else []
            return [*_edits(result.edits), f"Edits: {len(result.edits)}.", *more]
        case results.Dreams():
            rows = [
                (run.id, when(run.made_at), run.author, _statuses(run)) for run in result.dreams
            ]
            return [table(("Dream", "At", "By", "Edits"), rows) if rows else "No dreams."]
        case results.Reverted():
            return _reverted(result)
        case results.Decided():
            return [f"Edits decided: {len(result.edits)}.", *_undo(result.id)]
        case results.Marked():
            outcome = [_DRY_RUN] if result.dry_run else _undo(*result.edits)
            return [fact_table(result.facts), *outcome] if result.facts else ["No facts."]
        case _:
            return None


def _dreamt(result: results.Dreamt) -> Iterator[str | Table]:
    yield from _edits(result.edits)
    waiting = sum(edit.status == "proposed" for edit in result.edits)
    yield f"Dream {result.id}. Edits: {len(result.edits)}, of which {waiting} wait for review."
    if result.held:
        yield result.held
    if result.dry_run:
        yield _DRY_RUN
    elif waiting:
        yield f"To apply them: hitherto dream approve {result.id}"


def _reverted(result: results.Reverted) -> Iterator[str | Table]:
    yield f"Edits {'to revert' if result.dry_run else 'reverted'}: {len(result.reverted)}."
    yield from _edits(result.dependents, "Later edits that depend on them, and stay")
    yield from [_DRY_RUN] if result.dry_run else _undo(result.id)


def _edits(edits: Sequence[results.Edit], title: str = "") -> list[Table]:
    rows = [(_lines(e.id, e.kind), _change(e), _lines(e.status, e.author)) for e in edits]
    return [table(("Edit", "Change", "Status"), rows, title)] if rows else []


def _change(edit: results.Edit) -> Text:
    before = [f"{each.text} ({each.id})" for each in edit.originals] or [edit.before]
    lines = [plain(f"- {excerpt(text)}", "red") for text in before]
    lines.append(plain(f"+ {excerpt(edit.after)}", "green"))
    lines.append(plain(f"{edit.reason} Confidence {edit.confidence:.2f}.", "dim"))
    return Text("\n").join(lines)


def _lines(first: str, second: str) -> Text:
    return Text("\n").join([plain(first), plain(second, "dim")])


def _statuses(run: results.Dream) -> str:
    return ", ".join(f"{count} {status}" for status, count in run.statuses.items()) or "none"


def _undo(*ids: str | None) -> list[str]:
    flags = " ".join(f"--edit {each}" for each in ids if each)
    return [f"To undo: hitherto dream revert {flags}"] if flags else []
