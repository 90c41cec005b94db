"""An erasure from request to receipt."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ...events.api_keys import KeyCreated
from ...events.documents import document_event_id
from ...events.erasure import Erased
from ...events.records import SchemaChanged
from ...events.types import EpisodeRecorded, Event, OptionChanged, episode_event_id
from ...graph.records import id_in
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import SourceRow, WriteRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Conflict, Damaged, NotFound, Unavailable
from ..access.roles import covers
from ..core.namespace import Namespace
from ..documents.uploads import waiting
from ..records.changes import check_keys_stay_unique
from .carry_over import carried_over
from .copies import copies_of
from .history import History
from .progress import Ledger
from .results import Erasure, Excerpt
from .scrubber import finish
from .targets import Target
from .trace import Reach, Trace

if TYPE_CHECKING:
    from ..engine import Engine


_EXCERPTS = 100
_EXCERPT_CHARS = 200
_BACKUPS = "Backups and exports that were made earlier still hold it."
_NOTHING = {
    "episodes": "nothing left of these episodes",
    "document": "no document with that id",
    "entity": "no mention of that name",
    "namespace": "nothing",
}


class _Plan(NamedTuple):
    events: list[Event]
    reach: Reach
    report: Erasure


def erase(namespace: Namespace, target: Target, dry_run: bool, key: KeyCreated | None) -> Erasure:
    if target.names:
        target = replace(target, names=namespace.read(lambda now: _names(now, target)))
    history = _caught_up(namespace, History())
    _check_exists(namespace.name, history, target)
    if any(history.episodes[each].document for each in target.episodes & history.episodes.keys()):
        _check_takes_no_document(target, Trace(history, target))
    if history.writes and target.scope != "namespace":
        namespace.read(lambda now: _check_keys(now, history, target))
    # Copies go first: after a crash the original still knows the entity's other names.
    known = copies_of(namespace)
    copies = _erase_in(namespace.home, known, target, dry_run)
    report = _erase(namespace, history, target, dry_run)
    if not dry_run:
        newer = [name for name in copies_of(namespace) if name not in known]
        copies += _erase_in(namespace.home, newer, target, dry_run)
    shown = [name for name in copies if covers(key, name)]
    if not report.events and not copies:
        report.notices.insert(0, f"Namespace {namespace} has {_NOTHING[target.scope]} to erase.")
    elif not dry_run:
        report.notices.append(_BACKUPS)
    if hidden := len(copies) - len(shown):
        report.notices.append(f"Copies that it also reaches, beyond this key's scope: {hidden}.")
    return report.model_copy(update={"copies": shown})


def erase_again(namespace: Namespace, target: Target) -> list[str]:
    """In this namespace alone, since each of its copies had an erasure of its own."""
    return _erase(namespace, History(), target, dry_run=False).notices


def _erase_in(engine: "Engine", copies: list[str], target: Target, dry_run: bool) -> list[str]:
    # A copy has no say: it loses a whole document where its original would refuse.
    events = frozenset(map(episode_event_id, target.episodes))
    target = replace(target, episodes=frozenset(), events=events)
    return [
        name
        for name in copies
        if _erase(
            engine.namespace(name), _caught_up(engine.namespace(name), History()), target, dry_run
        ).events
    ]


def _erase(namespace: Namespace, history: History, target: Target, dry_run: bool) -> Erasure:
    plan: _Plan
    number = namespace.erasures().count + 1

    def plan_anew(position: int) -> tuple[list[Event], _Plan]:
        nonlocal history, number, plan
        erasures = namespace.erasures()
        is_stale = erasures.position > history.position or erasures.count >= number
        history = _caught_up(namespace, History() if is_stale else history)
        number = erasures.count + 1
        plan = _planned(namespace, history, target, number)
        if plan.events and not dry_run:
            Ledger(namespace.home.folder).begin(namespace.name, number)
        return [] if dry_run else plan.events, plan

    def outdates(event: object) -> bool:
        return target.scope != "namespace" and not plan.reach.is_clear_of(event)

    position, plan = namespace.commit_to_log(plan_anew, outdates)
    if dry_run:
        return plan.report
    try:
        notices = [*plan.report.notices, *finish(namespace, insist=bool(plan.events))]
    except Unavailable as error:
        raise Unavailable(
            f"The erasure is in the log and nothing reads its content, but the scrubbing is "
            f"not finished: {error} Ask again, or run `hitherto erasures --finish`."
        ) from error
    receipt = {"position": position, "dry_run": False, "notices": notices}
    return plan.report.model_copy(update={**receipt, "names": [], "excerpts": []})


def _planned(namespace: Namespace, history: History, target: Target, number: int) -> _Plan:
    def plan_on(now: Snapshot) -> _Plan:
        return _plan(namespace.home, now, history, target, number)

    try:
        return namespace.read_at(history.position, plan_on)
    except Damaged:
        if target.scope != "namespace":
            raise
    # Taking everything needs the graph only for a count, so a stopped one must not prevent it.
    stopped = namespace.home.projector.as_it_stands(namespace.name)
    plan = plan_on(stopped)
    plan.report.notices.append(
        f"Its graph is stopped, so facts were counted at position {stopped.position}."
    )
    return plan


def _plan(engine: "Engine", now: Snapshot, history: History, target: Target, number: int) -> _Plan:
    trace, is_whole = Trace(history, target), target.scope == "namespace"
    _check_takes_no_document(target, trace)
    edits, marks = ([], []) if is_whole else carried_over(now, history, trace, engine.now())
    named = () if is_whole else tuple(each for each in history.events if each in trace.events)
    erased = Erased(number=number, scope=target.scope, events=named, marks=tuple(marks))
    episodes = trace.episodes
    stated = {source.fact for source in now.having(SourceRow, "episode", episodes)}
    others = (
        s for s in now.having(SourceRow, "fact", stated) if not trace.takes_episode(s.episode)
    )
    report = Erasure(
        position=history.position,
        dry_run=True,
        scope=target.scope,
        episodes=episodes,
        facts=len(stated - {source.fact for source in others}),
        records=len({history.writes[each].record for each in trace.events & history.writes.keys()}),
        edits=len(trace.events & history.edits.keys()),
        events=len(trace.events),
        extracted_again=trace.to_extract_again,
        copies=[],
        names=sorted(target.names),
        excerpts=[_excerpt(history.episodes[each]) for each in episodes[:_EXCERPTS]],
        notices=[*_left_standing(history, target, trace), *_unread(now, target, trace)],
    )
    return _Plan([erased, *edits] if trace.events else [], Reach(history, target, trace), report)


def _caught_up(namespace: Namespace, history: History) -> History:
    head = namespace.head()
    for entry in namespace.entries(history.position, head.position):
        history.add(entry)
    return history


def _names(now: Snapshot, target: Target) -> frozenset[str]:
    return frozenset(with_aliases(now, set(entity_keys(now, target.names).values())))


def _check_exists(namespace: str, history: History, target: Target) -> None:
    for episode in sorted(target.episodes - history.episodes.keys()):
        if episode_event_id(episode) not in history.erased:
            raise NotFound(f"Namespace {namespace} has no episode {episode!r}. Nothing was erased.")


def _check_takes_no_document(target: Target, trace: Trace) -> None:
    """Whoever names a passage does not mean to lose its document."""
    if target.episodes and trace.echoing_documents:
        raise Conflict(
            f"The title or metadata of document {trace.echoing_documents[0]!r} repeats this "
            "passage, and would keep it. Erase the whole document instead. Nothing was erased."
        )


def _check_keys(now: Snapshot, history: History, target: Target) -> None:
    erased = Trace(history, target).events & history.writes.keys()
    gone = {(write.episode, write.record) for write in (history.writes[e].event for e in erased)}
    rows = now.having(WriteRow, "episode", {episode for episode, _ in gone})
    check_keys_stay_unique(now, [row for row in rows if (row.episode, id_in(row.record)) in gone])


def _left_standing(history: History, target: Target, trace: Trace) -> Iterator[str]:
    if count := len(trace.echoing_documents):
        yield f"Documents that go whole, as their title or metadata repeats a passage: {count}."
    settings = (e for e in history.events.values() if isinstance(e, OptionChanged))
    schemas = (e for e in history.events.values() if isinstance(e, SchemaChanged))
    if target.is_named_in(
        [e.value for e in settings], [e.definition.model_dump_json() for e in schemas]
    ):
        yield "An option or a schema holds the name too. Only erasing the namespace removes those."
    if target.is_named_in(list(history.episodes)):
        yield "An episode's id holds the name. Ids stay in the log, in clear."


def _unread(now: Snapshot, target: Target, trace: Trace) -> Iterator[str]:
    rows = waiting(now) if target.names else []
    if count := sum(document_event_id(row.upload or "") not in trace.events for row in rows):
        yield (
            f"Uploads that wait for OCR or transcription could not be searched for the name: "
            f"{count}. Erase them by document, or erase the name again once they are read."
        )


def _excerpt(episode: EpisodeRecorded) -> Excerpt:
    text = episode.text[:_EXCERPT_CHARS]
    return Excerpt(id=episode.episode, at=episode.at, speaker=episode.speaker, text=text)
