"""Aliases: a merge of two names, made and removed by name."""

from ...events.claims import name_key
from ...events.edits import EditMade
from ...graph.relations import edit_of, edits_naming, entity_target, paths_to_entities
from ...graph.rows import AliasRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Conflict, InvalidInput, NotFound
from ..core.checks import check_text
from ..core.namespace import Namespace
from ..views.results import Written
from .builders import NO_REASON, as_events, author_of, bears_on_edits, decision, on_names


def add_alias(namespace: Namespace, alias: str, entity: str, author: str | None) -> Written:
    key, entity_key = name_key(check_text(alias, "alias")), name_key(check_text(entity, "entity"))
    if key == entity_key:
        raise InvalidInput(f"{alias!r} and {entity!r} are already one name: case does not count.")

    def plan(now: Snapshot) -> tuple[list[EditMade], None]:
        for row in now.having(AliasRow, "key", [key]):
            if row.entity_key == entity_key:
                return [], None
            raise Conflict(f"{alias!r} is already an alias of {row.entity!r}. Remove that first.")
        if key in paths_to_entities(now, [entity_key])[entity_key]:
            raise Conflict(f"{entity!r} is already an alias of {alias!r}.")
        edit = on_names("merge_entities", alias.strip(), entity.strip(), NO_REASON)
        return as_events(now, [edit], namespace.now(), author_of(author)), None

    return Written(position=namespace.commit(plan, bears_on_edits)[0])


def remove_alias(namespace: Namespace, alias: str, author: str | None) -> Written:
    """Reverts the merges that made the name an alias."""
    key = name_key(check_text(alias, "alias"))

    def plan(now: Snapshot) -> tuple[list[EditMade], None]:
        if not now.having(AliasRow, "key", [key]):
            raise NotFound(f"Namespace {namespace} has no alias {alias!r}.")
        named = edits_naming(now, [entity_target(alias)])
        merges = [row for row in named if (row.kind, row.status) == ("merge_entities", "applied")]
        own = [row for row in merges if name_key(edit_of(row).names[0]) == key]
        edits = decision("revert", own or merges, None)
        return as_events(now, edits, namespace.now(), author_of(author)), None

    return Written(position=namespace.commit(plan, bears_on_edits)[0])
