"""Fills the fields that an episode's claims plainly match, and says why the others fill none."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...events.claims import Claim, Rejection, name_key
from ...events.records import RecordField, RecordType, Schema, Value
from ...events.times import from_micros
from ...graph.rows import EpisodeRow
from ...language.dates import find_dates
from ...language.english.attributes import holds_its_name, likeness, words_in
from ...language.extraction import ProposedRecord, new_record_id
from ...runtime.errors import InvalidInput
from ..core.checks import MAX_PAGE
from ..views.records import Record
from .reads import listed
from .spreadsheets import Numbers
from .tables import Tables

Fields = dict[str, object]

_NAMELESS = {"user", "assistant", "system", "tool"}


class _Unmapped(Exception):
    pass


class _Named(NamedTuple):
    """An object that a claim speaks of."""

    kind: RecordType
    stored: Record | None
    id: str | None
    values: dict[str, Value]
    """What creates it, if it is not stored."""

    @property
    def handle(self) -> object:
        return {"id": self.id} if self.id else self.values

    def request(self, values: Fields) -> Fields:
        return {"type": self.kind.name, "id": self.id, "values": self.values | values}


class _Candidate(NamedTuple):
    """A field or a role that could take a claim's value."""

    merit: tuple[bool, int, int]
    subject: _Named
    kind: RecordType
    field: RecordField


class ClaimMapper:
    def __init__(self, stored: Tables, schema: Schema, episode: EpisodeRow) -> None:
        """`schema` may be a draft, which has no tables."""
        self._stored, self._schema, self._episode = stored, schema, episode
        self._at = from_micros(episode.at, episode.offset_s)
        self._named = cache(self._look_up)
        self._unlinked: set[str] = set()
        """The links that earlier claims of this episode have ended."""

    def run(self, claims: tuple[Claim, ...]) -> tuple[list[ProposedRecord], list[Rejection]]:
        proposed: list[ProposedRecord] = []
        unmapped: list[Rejection] = []
        for claim in claims:
            try:
                proposed += [ProposedRecord(each, claim.span) for each in self._requests(claim)]
            except (_Unmapped, InvalidInput) as cause:
                unmapped.append(Rejection(text=claim.text, reason=str(cause)))
        return proposed, unmapped

    def _requests(self, claim: Claim) -> list[Fields]:
        places = sorted(self._places(claim), key=lambda place: place.merit, reverse=True)
        if not places:
            raise _Unmapped(f"No record has a field for the {claim.attribute} of {claim.subject}.")
        best, *others = (place for place in places if place.merit == places[0].merit)
        if others:
            names = " and ".join(f"{p.kind.name}.{p.field.name}" for p in (best, *others))
            raise _Unmapped(f"It fits {names} alike.")
        if claim.valid_to or claim.happened or (claim.valid_from or self._at) > self._at:
            raise _Unmapped("It tells of another time than the episode's own.")
        is_over = claim.mode == "end" or claim.polarity == "negative"
        if claim.mode == "end" and claim.polarity == "negative":
            raise _Unmapped("It ends a denial, which gives no value.")
        return (self._link if best.field.target else self._field)(claim, best, is_over)

    def _places(self, claim: Claim) -> Iterator[_Candidate]:
        """A reader may have taken the start of a long attribute for the end of its subject."""
        words = claim.subject.split()
        for moved in range(min(len(words), 3)):
            cut = len(words) - moved
            subject, attribute = " ".join(words[:cut]), " ".join([*words[cut:], claim.attribute])
            for owner, kind, field, names in self._openings():
                fit = max(likeness(attribute, name) for name in names)
                if not fit or not (named := self._named(owner, subject)):
                    continue
                if named.stored or field.name not in named.values or field.target:
                    yield _Candidate((bool(named.stored), moved, fit), named, kind, field)

    def _openings(self) -> Iterator[tuple[str, RecordType, RecordField, list[str]]]:
        """Each field, and each role of a pair, with the type that has it and its names."""
        for kind in self._schema.types:
            if not kind.is_relation:
                for field in kind.fields:
                    also = ["name"] if holds_its_name(field.name, kind.name) else []
                    yield kind.name, kind, field, [field.name, *also]
            elif len(kind.fields) == 2:
                for own, other in (kind.fields, kind.fields[::-1]):
                    is_telling = own.target != other.target
                    names = [other.name, *([str(other.target)] if is_telling else [])]
                    yield str(own.target), kind, other, names

    def _field(self, claim: Claim, place: _Candidate, is_over: bool) -> list[Fields]:
        field, stored = place.field, place.subject.stored
        value = self._value(field, claim.value) if claim.value else None
        if not is_over:
            return [place.subject.request({field.name: value})]
        held = stored.values[field.name] if stored else None
        if held is None or (value is not None and name_key(str(value)) != name_key(str(held))):
            raise _Unmapped(f"{place.kind.name}.{field.name} does not hold that value.")
        return [place.subject.request({field.name: None})]

    def _link(self, claim: Claim, place: _Candidate, is_over: bool) -> list[Fields]:
        kind, role, subject = place.kind, place.field, place.subject
        (own,) = (field.name for field in kind.fields if field is not role)
        other = self._named(str(role.target), claim.value) if claim.value else None
        if claim.value and other is None:
            raise _Unmapped(f"There is no {role.target} {claim.value}.")
        links = self._having(kind, own, subject.stored.id) if subject.stored else []
        links = [link for link in links if link.id not in self._unlinked]
        same = [link for link in links if other is None or link.values[role.name] == other.id]
        if is_over or other is None:
            if not same:
                raise _Unmapped(f"There is no such {kind.name} link.")
            return self._unlink(same)
        replaced = [link for link in links if claim.mode == "set" and link not in same]
        return [
            *(named.request({}) for named in (subject, other) if not named.stored),
            *self._unlink(replaced),
            {
                "type": kind.name,
                "id": same[0].id if same else None,
                "values": {own: subject.handle, role.name: other.handle},
            },
        ]

    def _unlink(self, links: list[Record]) -> list[Fields]:
        self._unlinked.update(link.id for link in links)
        return [{"type": link.type, "id": link.id, "delete": True} for link in links]

    def _value(self, field: RecordField, words: str) -> object:
        if field.type in ("int", "float"):
            return Numbers([words, "0.5"], ",").read(words, field.name, field.type == "int")
        if field.type in ("date", "datetime"):
            found = find_dates(words, self._at, order=self._stored.namespace.home.times.date_order)
            if len(found) == 1 and found[0].period.precision in ("day", "hour", "minute"):
                start = found[0].period.start
                return (start.date() if field.type == "date" else start).isoformat()
        return words

    def _look_up(self, type_name: str, spoken: str) -> _Named | None:
        """The record of that name, or a new one if the name is all that it takes to tell it."""
        kind = self._schema.by_name[type_name]
        naming = [
            f.name for f in kind.fields if f.type == "str" and holds_its_name(f.name, kind.name)
        ]
        key = list(kind.key) if len(kind.key) == 1 else []
        bare = _without(kind.name, spoken)
        for name in dict.fromkeys((spoken, bare)):
            for field in dict.fromkeys((*key, *naming)):
                if len(found := self._having(kind, field, name)) > 1:
                    raise _Unmapped(f"Several records of {kind.name} are called {name}.")
                if found:
                    return _Named(kind, found[0], found[0].id, {})
        if not _is_a_name(bare):
            return None
        if key and (key[0] in naming or bare != spoken):
            return _Named(kind, None, None, {key[0]: bare})
        if naming and not kind.key:
            identity = new_record_id(self._episode.id, f"{kind.name} {name_key(bare)}")
            return _Named(kind, None, identity, {naming[0]: bare})
        return None

    def _having(self, kind: RecordType, field: str, value: str) -> list[Record]:
        if not self._stored.graph.position:
            return []
        try:
            return listed(self._stored, kind.name, {field: value}, MAX_PAGE).records
        except InvalidInput:  # The field cannot hold it, so no record does.
            return []


def _without(type_name: str, spoken: str) -> str:
    """ "Order 1042" and "the Orion project" name their type."""
    words, own = spoken.split(), words_in(type_name)
    lower, size = [word.casefold() for word in words], len(own)
    if len(words) > size and lower[:size] == own:
        return " ".join(words[size:])
    # With a capital it is part of the name, as in "Ford Motor Company".
    return " ".join(words[:-size]) if len(words) > size and words[-size:] == own else spoken


def _is_a_name(words: str) -> bool:
    """ "Ana's sister" describes somebody, and would be a wrong name for them."""
    is_described = "'s " in words or "’s " in words or words.casefold() in _NAMELESS
    return not is_described and not words.islower()
