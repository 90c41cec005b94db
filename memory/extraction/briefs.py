"""What an extractor is shown besides the turns that it reads: all as spoken, with no edits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, pairwise, zip_longest
from typing import TYPE_CHECKING

from ...events.claims import Claim, Period, name_key
from ...events.times import from_micros
from ...graph.rows import ClaimRow, EpisodeRow, FactRow, MentionRow, StatusRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...language.extraction import ExtractorContext, KnownClaim, Turn
from ...projector.rules import closes, in_order, is_ahead, is_set, when_said
from ...search.options import SearchFilter
from ..core.namespace import Namespace
from ..core.options import options_at, organisation_options
from ..recall.fixed_dates import timeless
from ..views.rows import turn_of
from .backlog import conversation_of

if TYPE_CHECKING:
    from ...search.searcher import Searcher

_RECENT_TURNS = 10
_TURNS_OF_THE_LAST = 4
"""A new conversation is shown this many turns of the one before."""
_KNOWN_CLAIMS = 120
_SMALL_MEMORY = 1_000
"""Up to this many claims, all are read to see whether those that still hold can be shown."""
_NEAR_A_TURN = 15
_MENTIONS = 200
_NAME_WORDS = 3
_SCANNED_CHARS = 4_000
_WORD = re.compile(r"\w+(?:[-.]\w+)*")


def brief(
    namespace: Namespace, searcher: "Searcher", now: Snapshot, window: Sequence[EpisodeRow]
) -> ExtractorContext:
    recent, own = _recent(now, window[0]), {episode.id for episode in window}
    rows, at = now.select(ClaimRow, limit=_SMALL_MEMORY + 1), window[0].at
    is_small = len(rows) <= _SMALL_MEMORY
    claims = _standing([row for row in rows if row.episode not in own], at) if is_small else []
    if not is_small or len(claims) > _KNOWN_CLAIMS:
        # Each source gets its turn, so that a long one crowds out no other.
        taken = chain.from_iterable(zip_longest(*_sources(searcher, now, recent, window)))
        found = {row.id: row for row in taken if row and row.episode not in own}
        claims = list(found.values())[:_KNOWN_CLAIMS]
    told_in = {row.id: row for row in now.having(EpisodeRow, "id", {c.episode for c in claims})}
    steering = (organisation_options(namespace.home).steering, options_at(now).steering)
    return ExtractorContext(
        recent=tuple(map(turn_of, recent)),
        known=tuple(_known(c, told_in[c.episode], at) for c in sorted(claims, key=in_order)),
        steering=tuple(text for text in steering if text.strip()),
    )


def own_turns_before(episode: EpisodeRow, now: Snapshot) -> tuple[Turn, ...]:
    """Those of its conversation alone."""
    talk = conversation_of(episode)
    return tuple(turn_of(each) for each in _recent(now, episode) if conversation_of(each) == talk)


def _sources(
    searcher: "Searcher", now: Snapshot, recent: Sequence[EpisodeRow], window: Sequence[EpisodeRow]
) -> Iterator[list[ClaimRow]]:
    """What a window may bear on in a large memory. Each list has its likeliest claims first."""
    at = window[-1].at
    where = SearchFilter(as_of=at, ended=False, scheduled=True)
    for before, turn in pairwise([*(recent[-1:] or [None]), *window]):
        if turn and turn.role != "assistant":
            # A short reply takes its topic from the turn before.
            text = f"{turn.text[:_SCANNED_CHARS]} {before.text[-200:] if before else ''}"
            matches, _ = searcher.search(now, text, where, {"fact"}, _NEAR_A_TURN)
            yield _claims_of(now, [match.id for match in matches], at)

    def about(keys: set[str]) -> list[ClaimRow]:
        return _standing(now.having(ClaimRow, "subject_key", keys), at)

    speakers = {name_key(each.speaker or each.role) for each in window}
    names = set(_phrases("\n".join(each.text for each in window)[:_SCANNED_CHARS])) - speakers
    mentions = now.select(MentionRow, ("entity", "in", names), limit=_MENTIONS) if names else []
    theirs = about(speakers)
    slots = list(filter(is_set, theirs))
    # What a speaker calls "we" is named in their own slots: an employer, a team, a project.
    groups = {name_key(row.value) for row in theirs if is_set(row) or row.category == "project"}
    yield from (slots[0::2], slots[1::2])  # These change most often, so they get two turns.
    yield about(names)
    yield _claims_of(now, [mention.fact for mention in mentions], at)
    yield about(groups | {f"{speaker}'s team" for speaker in speakers})
    yield [row for row in theirs if is_ahead(row, at) or row.start > at]
    yield [row for row in theirs if not is_set(row) and row.category != "event"]


def _claims_of(now: Snapshot, facts: Sequence[str], at: int) -> list[ClaimRow]:
    """In the order of the facts, and only of those that have not ended."""
    rows = now.having(FactRow, "id", facts)
    stated = {row.id: row.claim for row in rows if row.valid_to is None or row.valid_to > at}
    claims = {row.id: row for row in now.having(ClaimRow, "id", set(stated.values()))}
    return [claims[stated[fact]] for fact in facts if stated.get(fact) in claims]


def _recent(now: Snapshot, first: EpisodeRow) -> list[EpisodeRow]:
    def latest(*where: Condition) -> list[EpisodeRow]:
        pick = partial(now.select, order=("at", "arrival"), descending=True, limit=_RECENT_TURNS)
        found = pick(EpisodeRow, *where, ("at", "=", first.at), ("arrival", "<", first.arrival))
        found += pick(EpisodeRow, *where, ("at", "<", first.at))
        # A turn that the model refused would get every later window refused too.
        statuses = now.having(StatusRow, "episode", {episode.id for episode in found})
        failed = {row.episode for row in statuses if row.status == "failed"}
        claims = now.having(ClaimRow, "episode", {episode.id for episode in found})
        withheld = failed | {claim.episode for claim in claims if claim.forgotten}
        return [each for each in found if each.agent == first.agent and each.id not in withheld]

    found = latest() if first.session is None else latest(("session", "=", first.session))
    if own := [each for each in found if each.session == first.session]:
        return own[:_RECENT_TURNS][::-1]
    found = found if first.session is None else latest()
    # Another person's conversation would lend its "I" and its "she" to this one.
    last = [each for each in found if not (each.document or first.document)][:_TURNS_OF_THE_LAST]
    return last[::-1] if all(e.speaker == first.speaker for e in last if e.role == "user") else []


def _phrases(text: str) -> Iterator[str]:
    """Every run of a few words, any of which may be a subject's name."""
    words = _WORD.findall(name_key(text))
    for length in range(1, _NAME_WORDS + 1):
        yield from (" ".join(words[i : i + length]) for i in range(len(words) - length + 1))


def _standing(claims: Sequence[ClaimRow], at: int) -> list[ClaimRow]:
    """Those that no later claim closed and that have not run out, the latest first."""
    slots: dict[tuple[str, str], list[ClaimRow]] = defaultdict(list)
    for claim in sorted((c for c in claims if c.slot), key=in_order):
        values = slots[claim.subject_key, claim.attribute_key]
        # Plans for two dates are two claims. Of past events, the last stands for its like.
        date = claim.happened_from if (claim.happened_to or at) > at else None
        spoken = claim._replace(slot="", value_lane=f"{name_key(claim.value)}\n{date}")
        values[:] = [value for value in values[-_KNOWN_CLAIMS:] if not closes(spoken, value)]
        if claim.mode != "end" and not claim.forgotten and (claim.end is None or claim.end > at):
            values.append(spoken)
    return sorted(chain.from_iterable(slots.values()), key=when_said, reverse=True)


def _known(row: ClaimRow, episode: EpisodeRow, at: int) -> KnownClaim:
    claim = claim_of(row._replace(text=timeless(row.text, row, episode)), at)
    return KnownClaim(row.id, row.episode, claim, from_micros(row.said, episode.offset_s).date())


def claim_of(row: ClaimRow, at: int) -> Claim:
    """It keeps the date of an event only if that is still ahead."""
    planned = None
    if row.happened_from and row.happened_to and row.happened_precision and is_ahead(row, at):
        start, end = from_micros(row.happened_from), from_micros(row.happened_to)
        planned = Period(start=start, end=end, precision=row.happened_precision)
    return Claim(
        subject=row.subject,
        attribute=row.attribute,
        value=row.value,
        mode="add" if row.mode == "join" else row.mode,
        polarity=row.polarity,
        category=row.category,
        text=row.text,
        entities=tuple(row.entities.splitlines()),
        happened=planned,
        valid_from=from_micros(row.start),
        valid_to=None if row.end is None else from_micros(row.end),
    )
