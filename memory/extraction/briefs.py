"""What an extractor is shown besides the turns that it reads: all as spoken, with no edits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...events.claims import Claim, name_key
from ...events.times import from_micros
from ...graph.rows import ClaimRow, EpisodeRow, FactRow, StatusRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...language.extraction import ExtractorContext, KnownClaim
from ...projector.rules import closes, in_order, is_set
from ...search.options import SearchFilter
from ..core.namespace import Namespace
from ..core.options import options_at, organisation_options
from ..views.rows import turn_of

if TYPE_CHECKING:
    from ...search.searcher import Searcher

_RECENT_TURNS = 10
_RELATED_FACTS = 15
_CLAIMS_PER_ATTRIBUTE = 4
_KNOWN_CLAIMS = 100
_NAME_WORDS = 3
_SCANNED_CHARS = 4_000
_WORD = re.compile(r"\w+(?:[-.]\w+)*")


def brief(
    namespace: Namespace, searcher: "Searcher", now: Snapshot, window: Sequence[EpisodeRow]
) -> ExtractorContext:
    text = "\n".join(episode.text for episode in window).lstrip()[:_SCANNED_CHARS]
    speakers = {name_key(episode.speaker or episode.role) for episode in window}
    own = {episode.id for episode in window}
    about = now.having(ClaimRow, "subject_key", speakers | set(_phrases(text)))
    related = _related(searcher, now, text, max(episode.at for episode in window))
    claims = {
        claim.id: claim
        for claim in (*related, *_attributes([c for c in about if c.episode not in own]))
        if claim.episode not in own
    }
    steering = (organisation_options(namespace.home).steering, options_at(now).steering)
    return ExtractorContext(
        recent=tuple(map(turn_of, _recent(now, window[0]))),
        known=tuple(map(_known, list(claims.values())[:_KNOWN_CLAIMS])),
        steering=tuple(text for text in steering if text.strip()),
    )


def _recent(now: Snapshot, first: EpisodeRow) -> list[EpisodeRow]:
    def latest(*where: Condition) -> list[EpisodeRow]:
        if first.session is not None:
            where = (("session", "=", first.session), *where)
        order = ("at", "arrival")
        return now.select(EpisodeRow, *where, order=order, descending=True, limit=_RECENT_TURNS)

    found = latest(("at", "=", first.at), ("arrival", "<", first.arrival))
    found += latest(("at", "<", first.at))
    # A turn that the model refused would get every later window refused too.
    statuses = now.having(StatusRow, "episode", {episode.id for episode in found})
    failed = {row.episode for row in statuses if row.status == "failed"}
    claims = now.having(ClaimRow, "episode", {episode.id for episode in found})
    withheld = failed | {claim.episode for claim in claims if claim.forgotten}
    conversation = (first.session, first.agent)
    same = [e for e in found if (e.session, e.agent) == conversation and e.id not in withheld]
    return same[:_RECENT_TURNS][::-1]


def _phrases(text: str) -> Iterator[str]:
    """Every run of a few words, any of which may be a subject's name."""
    words = _WORD.findall(name_key(text))
    for length in range(1, _NAME_WORDS + 1):
        yield from (" ".join(words[i : i + length]) for i in range(len(words) - length + 1))


def _attributes(claims: Sequence[ClaimRow]) -> list[ClaimRow]:
    """The latest values of each attribute. Those that a new value could replace come first."""
    standing: dict[tuple[str, str], list[ClaimRow]] = defaultdict(list)
    for claim in sorted((c for c in claims if c.slot), key=in_order):
        values = standing[claim.subject_key, claim.attribute_key]
        spoken = claim._replace(slot="", value_lane=name_key(claim.value))
        values[:] = [
            value for value in values[-_CLAIMS_PER_ATTRIBUTE:] if not closes(spoken, value)
        ]
        if claim.mode != "end" and not claim.forgotten:
            values.append(spoken)
    latest = [claim for values in standing.values() for claim in values]
    return sorted(latest, key=lambda claim: (is_set(claim), claim.said), reverse=True)


def _related(searcher: "Searcher", now: Snapshot, text: str, as_of: int) -> list[ClaimRow]:
    where = SearchFilter(as_of=as_of, ended=False, scheduled=True)
    ids = [match.id for match in searcher.search(now, text, where, {"fact"}, _RELATED_FACTS)[0]]
    claims = now.having(ClaimRow, "id", {fact.claim for fact in now.having(FactRow, "id", ids)})
    return sorted(claims, key=in_order)


def _known(row: ClaimRow) -> KnownClaim:
    claim = Claim(
        subject=row.subject,
        attribute=row.attribute,
        value=row.value,
        mode="add" if row.mode == "join" else row.mode,
        polarity=row.polarity,
        category=row.category,
        text=row.text,
        valid_from=from_micros(row.start),
        valid_to=None if row.end is None else from_micros(row.end),
    )
    return KnownClaim(row.id, row.episode, claim)
