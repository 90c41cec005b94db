"""Extracting old episodes again. It is a run like a dream: the new claims count while its edits are
in force, so a revert brings back the old ones under their old ids."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from ...events.edits import DreamRecorded, Edit, EditMade
from ...events.records import Schema
from ...events.times import from_micros
from ...events.types import ClaimsExtracted, Event, ExtractionFailed
from ...graph.rows import ClaimRow, DoubtRow, EpisodeRow, StatusRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...projector.claims import shelved
from ...projector.rules import is_closing
from ...projector.slots import claim_row
from ...runtime.batches import grouped
from ...runtime.errors import NotFound
from ..core.checks import check_text
from ..core.episodes import CALLER
from ..core.namespace import Namespace
from ..edits.audit import commit_edits, show_run
from ..edits.builders import as_events, new_id
from ..edits.results import Dreamt
from .attempts import Outcome
from .pauses import Paused
from .queue import Extractions


def reprocess(
    namespace: Namespace,
    extractions: Extractions,
    episodes: Collection[str] | None,
    session: str | None,
    author: str,
    review: bool,
    dry_run: bool,
) -> Dreamt:
    moment, start = namespace.now(), namespace.head().position
    held = "It was made for review." if review else None
    run = DreamRecorded(dream=new_id(), made_at=from_micros(moment), author=author, held=held)
    ids, whole = namespace.read(
        lambda now: (_chosen(now, episodes, session), show_run(now, run, [], dry_run))
    )

    def plan(outcomes: list[Outcome], now: Snapshot) -> tuple[list[Event], Dreamt]:
        outcomes, edits = _compared(now, outcomes)
        events = as_events(now, edits, moment, author, run.dream, lambda edit: review)
        kept = _worth_keeping(outcomes, events)
        return [run, *kept, *events], show_run(now, run, events, dry_run)

    extractions.reader.pauses.cut_short()
    try:
        for made in extractions.reader.with_schema(Schema()).attempts(namespace, ids, ("done",)):
            outcomes = [attempt.outcome for attempt in made]
            whole.edits.extend(commit_edits(namespace, partial(plan, outcomes), dry_run).edits)
            failed = [each for each in outcomes if isinstance(each, ExtractionFailed)]
            whole.notices.extend(f"Episode {e.episode} keeps its claims: {e.error}" for e in failed)
    except Paused as paused:
        whole.notices.append(
            f"The run stopped, and each episode that it did not reach keeps its claims: "
            f"{paused.pause.cause}"
        )
    if not dry_run:
        namespace.append([run])  # A run that found no episode is of record too.
    position, notices = extractions.index(namespace, start)
    return whole.model_copy(update={"position": position, "notices": whole.notices + notices})


def _chosen(now: Snapshot, episodes: Collection[str] | None, session: str | None) -> list[str]:
    """Oldest first. A caller's own claims are never replaced."""
    where: list[Condition] = []
    if session is not None:
        where.append(("session", "=", check_text(session, "session")))
    if episodes is not None:
        named = [episodes] if isinstance(episodes, str) else episodes
        wanted = {check_text(each, "an episode's id") for each in named}
        for missing in sorted(wanted - {row.id for row in now.having(EpisodeRow, "id", wanted)}):
            raise NotFound(f"Namespace {now.namespace} has no episode {missing!r}.")
        where.append(("id", "in", wanted))
    ids = [row.id for row in now.select(EpisodeRow, *where, order=("at", "arrival"))]
    given = {s.episode for s in now.having(StatusRow, "episode", ids) if s.extractor == CALLER}
    return [each for each in ids if each not in given]


def _compared(now: Snapshot, outcomes: Sequence[Outcome]) -> tuple[list[Outcome], list[Edit]]:
    """An episode that reads as before keeps its claims, so the doubts in later ones name those."""
    kept: dict[str, str] = {}
    edits: list[Edit] = []
    extracted = {each.episode: each for each in outcomes if isinstance(each, ClaimsExtracted)}
    counting: dict[str, list[ClaimRow]] = defaultdict(list)
    for claim in sorted(now.having(ClaimRow, "episode", extracted), key=lambda c: c.number):
        if claim.slot and not is_closing(claim):
            counting[claim.episode].append(claim)
    doubts = now.having(DoubtRow, "episode", extracted)
    void = shelved(now, {(doubt.episode, doubt.attempt) for doubt in doubts})
    raised = grouped((d for d in doubts if (d.episode, d.attempt) not in void), lambda d: d.episode)
    for episode in sorted(now.having(EpisodeRow, "id", extracted), key=lambda e: (e.at, e.arrival)):
        event, old = extracted[episode.id], counting[episode.id]
        new = [claim_row(c, episode, event.attempt, n) for n, c in enumerate(event.claims)]
        if event.doubts:
            named = tuple(kept.get(claim, claim) for claim in event.doubts)
            event = extracted[episode.id] = event.model_copy(update={"doubts": named})
        doubted = {doubt.claim for doubt in raised[episode.id]}
        is_same = list(map(_content, old)) == list(map(_content, new))
        if is_same and doubted == set(event.doubts or ()):
            kept |= {again.id: claim.id for again, claim in zip(new, old, strict=True)}
            continue
        edit = Edit(
            kind="reprocess",
            before=" | ".join(claim.text for claim in old),
            after=" | ".join(claim.text for claim in new),
            reason=f"Episode {episode.id} was extracted again by {event.extractor}.",
            episodes=(episode.id, *event.other_episodes),
            entities=tuple(dict.fromkeys(claim.subject for claim in (*old, *new))),
            attempt=event.attempt,
        )
        edits.append(edit)
    return [extracted.get(each.episode, each) for each in outcomes], edits


def _content(claim: ClaimRow) -> ClaimRow:
    """What was extracted, without the marks of its extraction and of its filing."""
    lanes = {"slot": "", "set_lane": None, "value_lane": "", "own_lane": ""}
    return claim._replace(id="", attempt=0, wording=None, pinned=0, forgotten=0, **lanes)


def _worth_keeping(outcomes: Sequence[Outcome], edits: Sequence[EditMade]) -> Iterator[Outcome]:
    changed = {edit.episodes[0] for edit in edits}
    for outcome in outcomes:
        if outcome.episode in changed or isinstance(outcome, ExtractionFailed):
            yield outcome
        elif outcome.usage:  # It changed nothing, and only its tokens are of record.
            yield outcome.model_copy(update={"claims": (), "doubts": None})
