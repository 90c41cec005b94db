"""A second look, with memory in view, at what the local extractor cannot tell from one message.

An assistant's turn needs its conversation: who "you" is, and what that person has said already.
"I moved from A to B" needs the speaker's homes and employers. Other turns cost no read.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...events.claims import Claim, attribute_key, name_key
from ...graph.rows import ClaimRow, EpisodeRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...language.discourse.acts import acts_of
from ...language.english.classes import LIGHT_WORDS
from ...language.extraction import USER, Extraction, Turn
from ..views.rows import turn_of

Read = Callable[[Sequence[Turn]], list[Extraction]]
Earlier = Sequence[tuple[EpisodeRow, Extraction]]
"""What has been read, and is not committed yet."""

_RECENT, _LATEST = 20, 1_000
"""How many turns are searched for the listener, and how many for an echo."""
_WORD = re.compile(r"\d+|[^\W\d_]+")


class _Told(NamedTuple):
    episode: str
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
    for left in _unsure_moves(found):
        told = partial(_told, left.subject, episode=episode, earlier=earlier, now=now)
        homes, key = told("home"), name_key(left.value)
        if any(key in name_key(each.text) for each in homes):
            continue
        if jobs := [each for each in told("employer") if name_key(each.value) == key]:
            (found,) = read([_turn(episode, employers=frozenset({key}))])
            return replace(found, draws_on=(jobs[0].episode,))
        if homes and left.value[0].isupper():
            return replace(_as_said(left, episode, found), draws_on=(homes[0].episode,))
    return found


def _as_said(left: Claim, episode: EpisodeRow, found: Extraction) -> Extraction:
    """A move from somewhere that was neither home nor work may be anything: it closes nothing."""
    words = episode.text[slice(*left.span or (None,))]
    speaker = episode.speaker or USER
    update = {"attribute": "said", "value": words, "mode": "add", "text": f"{speaker}: {words}"}
    others = (claim for claim in found.claims if claim.span != left.span)
    return replace(found, claims=(*others, left.model_copy(update=update)))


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
    within: list[Condition] = [("session", "=", episode.session)] if episode.session else []
    turns = [t for t in _user_turns(episode, now, _RECENT, *within) if t.session == episode.session]
    answers = turns and (episode.session is not None or _asks(turns[0].text))
    name = (turns[0].speaker or "").strip() if turns else ""
    listener = name if name.lower() not in ("", "user") else USER
    if listener != USER:
        (found,) = read([_turn(episode, addressee=listener)])
    theirs = [c for c in found.claims if f"{c.subject}'s".startswith(f"{listener}'s")]
    news = [] if answers else [claim for claim in found.claims if claim not in theirs]
    if unfilled := [c for c in theirs if not _told(listener, c.attribute, episode, earlier, now)]:
        # The user's words may have given no claim, or one in another slot.
        heard = [_words(turn.text) for turn in _user_turns(episode, now, _LATEST)]
        news += [
            c for c in unfilled if not any(map((_words(c.value) - LIGHT_WORDS).issubset, heard))
        ]
    draws_on = (turns[0].id,) if news and listener != USER else ()
    return replace(found, claims=tuple(news), draws_on=draws_on)


def _user_turns(
    episode: EpisodeRow, now: Snapshot, limit: int, *where: Condition
) -> list[EpisodeRow]:
    """Those just before it, the latest first."""
    where = (*where, ("at", "<=", episode.at), ("role", "=", "user"))
    found = now.select(EpisodeRow, *where, order=("at", "arrival"), descending=True, limit=limit)
    moment = episode.at, episode.arrival
    return [turn for turn in found if not turn.document and (turn.at, turn.arrival) < moment]


def _told(
    subject: str, attribute: str, episode: EpisodeRow, earlier: Earlier, now: Snapshot
) -> list[_Told]:
    """What users have said of the slot, be it replaced or forgotten since."""
    slot = name_key(subject), attribute_key(attribute)
    where: list[Condition] = [("subject_key", "=", slot[0]), ("attribute_key", "=", slot[1])]
    where.extend([("role", "=", "user"), ("said", "<=", episode.at)])
    rows = now.select(ClaimRow, *where, order=("said",), descending=True, limit=_LATEST)
    told = [_Told(row.episode, row.value, row.text) for row in rows]
    told += [
        _Told(turn.id, claim.value, claim.text)
        for turn, found in earlier
        for claim in found.claims
        if turn.role == "user" and (name_key(claim.subject), attribute_key(claim.attribute)) == slot
    ]
    return [each for each in told if each.episode != episode.id]


def _asks(text: str) -> bool:
    return "?" in text or acts_of(text).news < 0.5


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
