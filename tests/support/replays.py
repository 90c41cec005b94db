"""What a log would give had its undone edits never been made."""

import io
from functools import cache
from tempfile import TemporaryDirectory

from hitherto import Memory
from hitherto.events.edits import DECISIONS, EditMade


def state(memory):
    """All that a caller sees of the facts, as bytes, and the digest."""
    page = memory.facts(all=True, limit=1000, as_of="2200-01-01")
    assert page.next is None
    entities = memory.entities(limit=1000, as_of="2200-01-01").model_dump_json(include={"entities"})
    return page.model_dump_json(include={"facts"}), entities, memory.digest().digest


def state_without_undone_edits(memory):
    """Replays a log that holds only the edits in force, and no decision on any."""
    export = io.BytesIO()
    position = memory.export(export).position
    with TemporaryDirectory() as home, Memory(home, embeddings="none", kafka="", neo4j="") as copy:
        copy.import_(export)
        journal = copy._engine.journal
        commits = [entry.events for entry in journal.read("default", 0, position)]
        for events in _without_undone(commits):
            if events:
                journal.append("replay", events)
        return state(copy.in_namespace("replay"))


def _without_undone(commits):
    edits = [event for events in commits for event in events if isinstance(event, EditMade)]

    @cache
    def counts(edit):
        verdicts = [other.kind for other in edits if edit.edit in other.edits and counts(other)]
        return "revert" not in verdicts and (not edit.needs_review or verdicts[-1:] == ["approve"])

    def kept(event):
        if not isinstance(event, EditMade):
            return [event]
        if event.kind == "reprocess":  # Its claims are in the log, so it stays, as never approved.
            return [event.model_copy(update={"needs_review": not counts(event)})]
        wanted = event.kind not in DECISIONS and counts(event)
        return [event.model_copy(update={"needs_review": False})] if wanted else []

    return [[each for event in events for each in kept(event)] for events in commits]
