"""A second look, with memory in view, at what the local extractor cannot tell from one message.

An assistant's turn needs its conversation: who "you" is, and what that person has said already.
"I moved from A to B" needs the speaker's employers. Other turns cost no read.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...events.claims import Claim, name_key
from ...graph.rows import ClaimRow, EpisodeRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...language.acts import acts_of
from ...language.extraction import USER, Extraction, Turn
from ...language.local.vocabulary import LIGHT_WORDS
from .briefing import turn_of

Read = Callable[[Sequence[Turn]], list[Extraction]]
Earlier = Sequence[tuple[EpisodeRow, Extraction]]
"""What has been read, and is not committed yet."""

_RECENT_TURNS = 20
_LATEST_CLAIMS = 2_000
_WORD = re.compile(r"\d+|[^\W\d_]+")


class _Told(NamedTuple):
    episode: str
    attribute: str
    value: str
    text: str


def needs_memory(episode: EpisodeRow, found: Extraction) -> bool:
    if episode.document or not found.claims:
        return False
    return episode.role == "assistant" or bool(_unsure_moves(found))


def reread(
    episode: EpisodeRow, found: Extraction, earlier: Earlier, read: Read, now: Snapshot
) -> Extraction:
    if episode.role == "assistant":
        return _reply(episode, found, earlier, read, now)
    places = {(each.subject, name_key(each.value)) for each in _unsure_moves(found)}
    jobs = [
        told
        for subject in sorted({subject for subject, _ in places})
        for told in _told_of(subject, episode, earlier, now)
        if told.attribute == "employer" and (subject, name_key(told.value)) in places
    ]
    if not jobs:
        return found
    (again,) = read([_turn(episode, employers=frozenset(name_key(job.value) for job in jobs))])
    return replace(again, draws_on=(jobs[0].episode,))


def _turn(episode: EpisodeRow, **known: object) -> Turn:
    return Turn(episode.id, replace(turn_of(episode).utterance, **known))


def _unsure_moves(found: Extraction) -> list[Claim]:
    """The ends that "from A" gives, in case A is an employer, beside a new home."""
    moves = {each.span for each in found.claims if each.attribute == "home" and each.mode == "set"}
    return [
        c for c in found.claims if c.span in moves and (c.attribute, c.mode) == ("employer", "end")
    ]


def _reply(
    episode: EpisodeRow, found: Extraction, earlier: Earlier, read: Read, now: Snapshot
) -> Extraction:
    """Of a reply only news about its listener is kept. A note that answers nobody keeps more."""
    turns = _user_turns(episode, now)
    answers = turns and (episode.session is not None or _asks(turns[0].text))
    name = (turns[0].speaker or "").strip() if turns else ""
    listener = name if name.lower() not in ("", "user") else USER
    if listener != USER:
        (found,) = read([_turn(episode, addressee=listener)])
    theirs = [c for c in found.claims if f"{c.subject}'s".startswith(f"{listener}'s")]
    news = [] if answers else [claim for claim in found.claims if claim not in theirs]
    if theirs:
        told = _told_of(listener, episode, earlier, now)
        slots = {each.attribute for each in told}
        heard = _words(" ".join(each.text for each in (*told, *turns)))
        news += [
            claim
            for claim in theirs
            if name_key(claim.attribute) not in slots
            and heard.isdisjoint(_words(claim.value) - LIGHT_WORDS)
        ]
    draws_on = (turns[0].id,) if news and listener != USER else ()
    return replace(found, claims=tuple(news), draws_on=draws_on)


def _user_turns(episode: EpisodeRow, now: Snapshot) -> list[EpisodeRow]:
    """Those just before it in its conversation, the latest first."""
    where: list[Condition] = [("at", "<=", episode.at)]
    if episode.session is not None:
        where.append(("session", "=", episode.session))
    where.append(("role", "=", "user"))
    order = ("at", "arrival")
    return [
        turn
        for turn in now.select(
            EpisodeRow, *where, order=order, descending=True, limit=_RECENT_TURNS
        )
        if turn.session == episode.session
        and not turn.document
        and (turn.at, turn.arrival) < (episode.at, episode.arrival)
    ]


def _told_of(subject: str, episode: EpisodeRow, earlier: Earlier, now: Snapshot) -> list[_Told]:
    """What users have said of the subject, be it replaced or forgotten since."""
    key = name_key(subject)
    where: list[Condition] = [("subject_key", "=", key), ("role", "=", "user")]
    rows = now.select(ClaimRow, *where, order=("said",), descending=True, limit=_LATEST_CLAIMS)
    told = [_Told(row.episode, row.attribute_key, row.value, row.text) for row in rows]
    told += [
        _Told(turn.id, name_key(claim.attribute), claim.value, claim.text)
        for turn, found in earlier
        for claim in found.claims
        if turn.role == "user" and name_key(claim.subject) == key
    ]
    return [each for each in told if each.episode != episode.id]


def _asks(text: str) -> bool:
    return "?" in text or acts_of(text).news < 0.5


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
