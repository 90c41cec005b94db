"""Another product's memories, which are sentences, as claims with the same history.

The local extractor finds a sentence's slot, so that what is said later can supersede it. Where
that would make two imported sentences close one another, one of them gets a slot of its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from ...events.claims import Category, Claim, Period, attribute_key, name_key
from ...events.erasure import Tombstone
from ...events.types import ClaimsExtracted, EpisodeRecorded, claim_id, extraction_event_id
from ...language.extraction import Utterance
from ...language.local import LocalExtractor
from ..core.checks import MAX_CLAIM_CHARS, MAX_NAME_CHARS
from ..core.episodes import CALLER, NewEpisode
from ..core.home import Home
from ..core.namespace import Namespace

SPEAKER = "User"
"""Whom the extractor means by a speaker with no name."""

_TICK = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    text: str
    about: str = SPEAKER
    """Who "the user" is."""
    sentence: str | None = None
    """What the extractor reads, if `text` lacks its subject."""
    category: Category | None = None
    entities: tuple[str, ...] = ()
    happened: Period | None = None
    successor: str | None = None
    """No run of successors may lead back to this note."""
    ended: datetime | None = None
    """When it stopped holding, if it has no successor."""
    extends: tuple[str, ...] = ()
    contradicts: tuple[str, ...] = ()


class NotedEpisode(NamedTuple):
    """An episode, and the notes that the other product drew from it."""

    episode: EpisodeRecorded
    notes: Sequence[Note]


class _Placed(NamedTuple):
    note: Note
    episode: EpisodeRecorded
    order: tuple[int, int]
    """Its source's number, and its own there."""


def with_claims(
    namespace: Namespace, sources: Sequence[NotedEpisode], aliases: Mapping[str, str]
) -> tuple[list[NewEpisode], list[str]]:
    """The episodes, and notices. `sources` are in the order in which the product got them."""
    placed = {
        note.id: _Placed(note, source.episode, (rank, number))
        for rank, source in enumerate(sources)
        for number, note in enumerate(source.notes)
    }
    filer = _NoteFiler(namespace.home, placed, aliases, *_stored(namespace, sources))
    episodes = [NewEpisode(source.episode, filer.extraction(source)) for source in sources]
    late = "Memories that replaced one of a later date, and so start when that one did"
    return episodes, [f"{late}: {filer.postponed:,}."] if filer.postponed else []


def _stored(
    namespace: Namespace, sources: Sequence[NotedEpisode]
) -> tuple[dict[str, Claim], set[str]]:
    """The claims that an earlier import made of these notes, and the notes erased since."""
    by_event = {extraction_event_id(source.episode.episode, 1): source for source in sources}
    claims, erased = dict[str, Claim](), set[str]()
    for identity, event in namespace.find(list(by_event)).items():
        notes = by_event[identity].notes
        if isinstance(event, Tombstone):
            erased.update(note.id for note in notes)
        elif isinstance(event, ClaimsExtracted):
            made = {claim.text: claim for claim in event.claims if claim.mode != "end"}
            claims |= {note.id: made[_text(note)] for note in notes if _text(note) in made}
    return claims, erased


class _NoteFiler:
    def __init__(
        self,
        home: Home,
        placed: Mapping[str, _Placed],
        aliases: Mapping[str, str],
        stored: Mapping[str, Claim],
        erased: set[str],
    ) -> None:
        self._placed = {key: each for key, each in placed.items() if key not in erased}
        self._aliases = {name_key(alias): name_key(name) for alias, name in aliases.items()}
        self._extractor = LocalExtractor(home.times.date_order)
        self._claims = dict(stored)
        self._taken = set(map(self._place_of, stored.values()))
        self._replaced: dict[str, list[str]] = defaultdict(list)
        for key, each in self._placed.items():
            if each.note.successor in self._placed:
                self._replaced[each.note.successor or ""].append(key)
        self.postponed = 0
        for line in self._lines():
            self._file(line)

    def extraction(self, source: NotedEpisode) -> ClaimsExtracted:
        notes = [note for note in source.notes if note.id in self._placed]
        claims = [self._linked(note) for note in notes]
        others = set[str]()
        for note in notes:
            for ended, end in self._ends(note):
                others.add(self._placed[ended].episode.episode)
                claims.append(end)
        return ClaimsExtracted(
            episode=source.episode.episode,
            attempt=1,
            extractor=CALLER,
            claims=tuple(claims),
            other_episodes=tuple(sorted(others - {source.episode.episode})),
        )

    def _lines(self) -> list[list[str]]:
        """Runs of notes that each replace the one before. Those that still hold come first."""
        placed = self._placed
        heads = [key for key in reversed(placed) if placed[key].note.successor not in placed]
        heads.sort(key=lambda key: placed[key].note.ended is not None)
        lines: list[list[str]] = []
        for head in heads:  # It grows: of several notes with one successor, the rest are heads.
            line = [head]
            while replaced := self._replaced.get(line[-1]):
                heads += replaced[:-1]
                line.append(replaced[-1])
            lines.append(line[::-1])
        return lines

    def _file(self, line: list[str]) -> None:
        new = [key for key in line if key not in self._claims]
        readings = {key: self._reading(self._placed[key]) for key in new}
        slot = self._slot(line, readings) if new else None
        before: str | None = None
        for key in line:
            if slot and key in readings:
                self._claims[key] = self._claim(key, slot, readings[key], before)
            before = key

    def _slot(self, line: list[str], readings: Mapping[str, Claim | None]) -> Claim:
        """A claim whose subject, attribute and mode the line's new notes take."""
        for key in reversed(line):
            if key in self._claims and self._claims[key].mode == "set":
                return self._claims[key]
        head = self._placed[line[-1]].note
        holds = head.ended is None and head.successor not in self._placed
        for read in filter(None, map(readings.get, reversed(line))):
            fits = read.mode == "set" or len(line) == 1
            if holds and fits and self._place_of(read) not in self._taken:
                self._taken.add(self._place_of(read))
                return read
        first = self._placed[line[0]].note
        subject = next(iter(first.entities), first.about)
        attribute = f"memory {first.id}"[:MAX_NAME_CHARS]
        return Claim(subject=subject, attribute=attribute, value="", category="insight", text="")

    def _reading(self, placed: _Placed) -> Claim | None:
        """None unless the sentence makes one plain, positive statement."""
        note = placed.note
        said = Utterance((note.sentence or note.text)[:MAX_CLAIM_CHARS], placed.episode.at)
        claims = [each for each in self._extractor.extract(said).claims if each.mode != "end"]
        if len(claims) != 1 or claims[0].polarity != "positive":
            return None
        (claim,) = claims
        names = [note.about if name == SPEAKER else name for name in claim.entities]
        subject = note.about if name_key(claim.subject) == name_key(SPEAKER) else claim.subject
        return claim.model_copy(update={"subject": subject, "entities": tuple(names)})

    def _claim(self, key: str, slot: Claim, read: Claim | None, before: str | None) -> Claim:
        note = self._placed[key].note
        value = read.value if read and self._place_of(read) == self._place_of(slot) else _text(note)
        if before and name_key(value) == name_key(self._claims[before].value):
            value = _text(note)  # Or it would count as a repeat, and replace nothing.
        start = self._after(before, key) if before else self._placed[key].episode.at
        self.postponed += start > self._placed[key].episode.at
        return Claim(
            subject=slot.subject,
            attribute=slot.attribute,
            value=value,
            mode=slot.mode,
            category=note.category or (read.category if read else "insight"),
            text=_text(note),
            entities=note.entities or (read.entities if read else ()),
            valid_from=start,
            happened=(read.happened if read else None) or note.happened,
        )

    def _after(self, older: str, newer: str) -> datetime:
        """When `newer` can start, so that it comes after `older` on their timeline."""
        start, placed = self._claims[older].valid_from, self._placed[newer]
        assert start is not None
        at = placed.episode.at
        in_order = (start, self._placed[older].order) < (at, placed.order)
        return at if in_order else start + _TICK

    def _ends(self, note: Note) -> Iterator[tuple[str, Claim]]:
        """For what the note's own claim cannot close, since it is in another slot."""
        own = self._claims[note.id]
        ends = [
            (key, self._after(key, note.id))
            for key in self._replaced.get(note.id, ())
            if self._place_of(self._claims[key]) != self._place_of(own)
        ]
        if note.ended and own.valid_from:
            ends.append((note.id, max(note.ended, own.valid_from)))
        for key, when in ends:
            yield key, self._claims[key].model_copy(update={"mode": "end", "valid_from": when})

    def _linked(self, note: Note) -> Claim:
        def earlier(keys: Iterable[str]) -> tuple[str, ...]:
            targets = (self._placed[key] for key in keys if key in self._placed)
            return tuple(
                claim_id(target.episode.episode, 1, target.order[1])
                for target in targets
                if target.order < self._placed[note.id].order
            )

        links = {"extends": earlier(note.extends), "contradicts": earlier(note.contradicts)}
        return self._claims[note.id].model_copy(update=links)

    def _place_of(self, claim: Claim) -> tuple[object, ...]:
        """Two claims with the same place close or repeat one another."""
        subject = name_key(claim.subject)
        slot = (self._aliases.get(subject, subject), attribute_key(claim.attribute))
        occasion = claim.happened and claim.happened.start
        return slot if claim.mode == "set" else (*slot, name_key(claim.value), occasion)


def _text(note: Note) -> str:
    return note.text[:MAX_CLAIM_CHARS]
