"""An erasure from request to receipt."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from ...events.api_keys import KeyCreated
from ...events.documents import DocumentEvent, document_event_id
from ...events.erasure import Erased
from ...events.records import SchemaChanged
from ...events.types import EpisodeRecorded, Event, OptionChanged, episode_event_id
from ...graph.records import id_in
from ...graph.relations import all_names
from ...graph.rows import SourceRow, WriteRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Conflict, Damaged, NotFound, Unavailable
from ..access.roles import covers
from ..core.namespace import Namespace
from ..documents.uploads import waiting
from ..records.changes import check_keys_stay_unique
from .carry_over import carried_over, relabelled_documents
from .frozen_copies import copies_of
from .log_contents import LogContents
from .overlap import OverlapCheck
from .results import Erasure, Excerpt
from .scrubber import Scrubber
from .targets import Target
from .trace import Trace

_EXCERPTS = 100
_EXCERPT_CHARS = 200
_BACKUPS = "Backups and exports that were made earlier still hold it."
_NOTHING = {
    "episodes": "nothing left of these episodes",
    "document": "no document with that id",
    "entity": "no mention of that name",
    "namespace": "nothing",
}


def erase(
    scrubber: Scrubber, namespace: Namespace, target: Target, dry_run: bool, key: KeyCreated | None
) -> Erasure:
    if target.names and not dry_run and not namespace.is_frozen():
        # Read later, an upload would bring the name back.
        scrubber.extractions.other_backlog(namespace)
    if target.names:
        names = namespace.read(partial(all_names, keys=target.names))
        target = replace(target, names=frozenset(names))
    job = ErasureJob(scrubber, namespace, target)
    job.check()
    # A copy has no say: it loses a whole document where its original would refuse.
    events = frozenset(map(episode_event_id, target.episodes))
    in_copies = replace(target, episodes=frozenset(), events=events)

    def erase_in(names: Iterable[str]) -> list[str]:
        jobs = (ErasureJob(scrubber, Namespace(namespace.home, each), in_copies) for each in names)
        return [each.namespace.name for each in jobs if each.run(dry_run).events]

    # Copies go first: after a crash the original still knows the entity's other names.
    copies = erase_in(known := copies_of(namespace))
    report = job.run(dry_run)
    if not dry_run:
        copies += erase_in(name for name in copies_of(namespace) if name not in known)
    shown = [name for name in copies if covers(key, name)]
    if not report.events and not copies:
        report.notices.insert(0, f"Namespace {namespace} has {_NOTHING[target.scope]} to erase.")
    elif not dry_run:
        report.notices.append(_BACKUPS)
    if hidden := len(copies) - len(shown):
        report.notices.append(f"Copies that it also reaches, beyond this key's scope: {hidden}.")
    return report.model_copy(update={"copies": shown})


class ErasureJob:
    """An erasure in one namespace, without its copies."""

    def __init__(self, scrubber: Scrubber, namespace: Namespace, target: Target) -> None:
        self.namespace, self._scrubber, self._target = namespace, scrubber, target
        self._number = 0
        self._history = LogContents()
        self._trace: Trace | None = None

    def check(self) -> None:
        """Raises if it cannot be done as it was asked for."""
        trace = self._traced()
        history = trace.history
        for episode in sorted(self._target.episodes - history.episodes.keys()):
            if episode_event_id(episode) not in history.erased:
                raise NotFound(
                    f"Namespace {self.namespace} has no episode {episode!r}. Nothing was erased."
                )
        _check_takes_no_document(trace)
        if history.writes and self._target.scope != "namespace":
            self.namespace.read(partial(_check_keys, trace))

    def run(self, dry_run: bool) -> Erasure:
        overlap: OverlapCheck

        def plan(position: int) -> tuple[list[Event], Erasure]:
            nonlocal overlap
            trace = self._traced()
            events, report = self._plan(trace)
            overlap = OverlapCheck(trace)
            if events and not dry_run:
                self._scrubber.progress.begin(self.namespace.name, self._number)
            return [] if dry_run else events, report

        def outdates(event: object) -> bool:
            return self._target.scope != "namespace" and not overlap.is_clear_of(event)

        position, report = self.namespace.commit_to_log(plan, outdates)
        if dry_run:
            return report
        try:
            notices = self._scrubber.finish(self.namespace.name, insist=bool(report.events))
        except Unavailable as error:
            raise Unavailable(
                f"The erasure is in the log and nothing reads its content, but the scrubbing is "
                f"not finished: {error} Ask again, or run `hitherto erasures --finish`."
            ) from error
        receipt = {"position": position, "dry_run": False, "notices": report.notices + notices}
        return report.model_copy(update={**receipt, "names": [], "excerpts": []})

    def _traced(self) -> Trace:
        """At the head. Tracing is slow, so it is done again only if the log has moved."""
        head = self.namespace.head().position
        if (number := self.namespace.erasures().count + 1) != self._number:
            self._number, self._history, self._trace = number, LogContents(), None
        for entry in self.namespace.entries(self._history.position, head):
            self._history.add(entry)
            self._trace = None
        self._trace = self._trace or Trace(self._history, self._target)
        return self._trace

    def _plan(self, trace: Trace) -> tuple[list[Event], Erasure]:
        _check_takes_no_document(trace)
        plan_on = partial(_plan_on, trace, self._number, self.namespace.now())
        try:
            return self.namespace.read_at(trace.history.position, plan_on)
        except Damaged:
            if self._target.scope != "namespace":
                raise
        # Taking everything needs the graph only for a count, so a stopped one must not prevent it.
        stopped = self.namespace.home.projector.as_it_stands(self.namespace.name)
        events, report = plan_on(stopped)
        report.notices.append(
            f"Its graph is stopped, so facts were counted at position {stopped.position}."
        )
        return events, report


def _plan_on(trace: Trace, number: int, moment: int, now: Snapshot) -> tuple[list[Event], Erasure]:
    history, target, episodes = trace.history, trace.target, trace.episodes
    is_whole = target.scope == "namespace"
    again, marks = ([], []) if is_whole else carried_over(now, trace, moment)
    named = () if is_whole else tuple(each for each in history.events if each in trace.events)
    erased = Erased(number=number, scope=target.scope, events=named, marks=tuple(marks))
    stated = {source.fact for source in now.having(SourceRow, "episode", episodes)}
    others = (
        s for s in now.having(SourceRow, "fact", stated) if not trace.takes_episode(s.episode)
    )
    events = [erased, *again, *relabelled_documents(trace)] if trace.events else []
    return events, Erasure(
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
        notices=list(_notices(trace, now)),
    )


def _check_takes_no_document(trace: Trace) -> None:
    """Whoever names a passage does not mean to lose its document."""
    if trace.target.episodes and trace.echoing_documents:
        raise Conflict(
            f"The title or metadata of document {trace.echoing_documents[0]!r} repeats this "
            "passage, and would keep it. Erase the whole document instead. Nothing was erased."
        )


def _check_keys(trace: Trace, now: Snapshot) -> None:
    writes = (write.event for each, write in trace.history.writes.items() if each in trace.events)
    gone = {(write.episode, write.record) for write in writes}
    rows = now.having(WriteRow, "episode", {episode for episode, _ in gone})
    check_keys_stay_unique(now, [row for row in rows if (row.episode, id_in(row.record)) in gone])


def _notices(trace: Trace, now: Snapshot) -> Iterator[str]:
    events, target = trace.history.events.values(), trace.target
    if count := len(trace.echoing_documents):
        yield f"Documents that go whole, as their title or metadata repeats a passage: {count}."
    relabelled = (trace.history.events[each] for each in trace.relabelled)
    if count := len({e.document for e in relabelled if isinstance(e, DocumentEvent)}):
        lost = "all their metadata" if target.relabelled else "the metadata that repeats it"
        yield f"Documents that stay, and lose {lost}: {count}."
    for old, goes in trace.former_names.items():
        fate = "goes too" if goes else "stays, as it has other text or is in use. Erase it by name"
        yield f"It was renamed from document {old!r}, which {fate}."
    if not target.names:
        return
    options = [event.value for event in events if isinstance(event, OptionChanged)]
    schemas = [e.definition.model_dump_json() for e in events if isinstance(e, SchemaChanged)]
    if target.is_named_in(options, schemas):
        yield "An option or a schema holds the name too. Only erasing the namespace removes those."
    if target.is_named_in(list(trace.history.episodes)):
        yield "An episode's id holds the name. Ids stay in the log, in clear."
    if count := sum(document_event_id(r.upload or "") not in trace.events for r in waiting(now)):
        yield (
            f"Uploads that wait for OCR or transcription could not be searched for the name: "
            f"{count}. An erasure first reads those that it can. Erase any others by document."
        )


def _excerpt(episode: EpisodeRecorded) -> Excerpt:
    text = episode.text[:_EXCERPT_CHARS]
    return Excerpt(id=episode.episode, at=episode.at, speaker=episode.speaker, text=text)
