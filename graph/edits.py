"""Finding edits by what they name."""

import hashlib
from collections.abc import Collection, Iterable
from operator import attrgetter

from ..events.claims import name_key
from ..events.edits import Edit, EditMade
from ..events.sealing import canonical_json
from .rows import EditRow, TargetRow
from .snapshot import Rows


def edit_of(row: EditRow) -> EditMade:
    return EditMade.model_validate_json(row.content)


def entity_target(name: str) -> str:
    return f"entity:{name_key(name)}"


def episode_target(episode: str) -> str:
    return f"episode:{episode}"


def targets_of(edit: Edit) -> set[str]:
    extracted_again = edit.episodes if edit.kind == "reprocess" else ()
    entities = map(entity_target, edit.entities)
    return {*edit.claims, *edit.edits, *map(episode_target, extracted_again), *entities}


def signature_of(edit: Edit) -> str:
    """The same for the same change to the same things, however it is worded or turned round."""
    derived = edit.derived and name_key(edit.derived.attribute)
    named = [edit.kind, sorted(edit.claims), sorted(map(name_key, edit.names)), derived]
    return hashlib.sha256(canonical_json(named)).hexdigest()[:24]


def edits_naming(rows: Rows, targets: Collection[str]) -> list[EditRow]:
    """Oldest first."""
    ids = {row.edit for row in rows.having(TargetRow, "target", targets)}
    return sorted(rows.having(EditRow, "id", ids), key=attrgetter("arrival"))


def in_force(rows: Iterable[EditRow], *kinds: str) -> list[EditMade]:
    """Those that are applied and of one of the kinds, oldest first."""
    applied = (row for row in rows if row.status == "applied" and row.kind in kinds)
    return [edit_of(row) for row in sorted(applied, key=attrgetter("arrival"))]
