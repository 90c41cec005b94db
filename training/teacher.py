"""Turns labelled stories into examples, with other names, spellings and neighbours each time."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from stories import Label, Line, Place

from hitherto.events.claims import Claim
from hitherto.language.english.terms import terms
from hitherto.language.extraction import Utterance
from hitherto.language.local.inputs import Memo, Tokens, Vocabulary, clues, terms_of
from hitherto.language.local.labels import CLASSES, LINKS, Finding
from hitherto.language.local.passages import Passage, passages
from hitherto.language.local.wording import claim_of, statement
from hitherto.language.wording.claims import sentence_for

SHOWN = 16
"""How many known claims a passage is compared with at most."""
IGNORED = (-1, -1)
_AT = datetime(2026, 1, 1, tzinfo=UTC)
_WORD = re.compile(r"[^\W\d_]+|\d+")

Range = tuple[int, int]
"""The first and the last token that a pointer may point at."""


@dataclass
class Value:
    tokens: list[int]
    classes: list[int]
    pointers: list[Range]
    links: list[int]
    """One for each known claim."""


@dataclass
class Example:
    tokens: Tokens
    values: list[Value]
    known: list[Memo]
    clues: list[tuple[float, ...]]
    is_guessed: bool = False


@dataclass
class Known:
    label: Label
    line: Line
    claim: Claim
    memos: dict[str, Memo] = field(default_factory=dict)


class Teacher:
    def __init__(self, stories: list[list[Line]], vocabulary: Vocabulary, *, varies: bool) -> None:
        self._vocabulary, self._varies = vocabulary, varies
        self._random = random.Random(0)
        lines = [line for story in stories for line in story]
        self._idle = [each.text for each in lines if not each.labels and each.role == "user"]
        names = defaultdict(set)
        for line in lines:
            for label in line.labels:
                for word in _WORD.findall(_spelt(line, label.value)) if label.value_type else ():
                    names[label.value_type, len(word)].add(word)
        self._names = {kind: sorted(words) for kind, words in names.items()}

    def examples(self, stories: list[list[Line]], seed: int) -> Iterator[Example]:
        """Each story's passages are also compared with claims of the others."""
        self._random.seed(seed)
        stories = [self._renamed(each) if self._chance(0.7) else each for each in stories]
        user = self._name("person") if self._chance(0.7) else "User"
        told = [[self._known(a, line, user) for line in s for a in line.labels] for s in stories]
        for story, own in zip(stories, told, strict=True):
            strangers = [each for others in told if others is not own for each in others]
            strangers = self._random.sample(strangers, min(len(strangers), 5 * SHOWN))
            yield from self._story(story, user, own, strangers)

    def _story(
        self, story: list[Line], user: str, told: list[Known], strangers: list[Known]
    ) -> Iterator[Example]:
        standing = list[Known]()
        for place, line in enumerate(story):
            before = line.before
            if not before and self._chance(0.3):  # Many callers name no conversation.
                before = story[:place][::-1][:2]
            heard = self._padded(line) if line.role == "user" and self._chance(0.12) else line
            said, *earlier = (_utterance(each, user) for each in (heard, *before))
            if self._chance(0.12):
                said = replace(said, text=_recased(said.text, str.lower))
            for passage in passages(said, [] if self._chance(0.15) else earlier[::-1]):
                labels = [a for a in heard.labels if _words(passage, a.value, own=True)]
                example = self._example(passage, labels, standing, strangers, before)
                yield replace(example, is_guessed=line.is_guessed)
            links = {n: link for label in line.labels for n, link in label.links.items()}
            standing = [k for k in standing if links.get(k.label.number, "doubts") == "doubts"]
            standing += [each for each in told if each.line is line]

    def _example(
        self,
        passage: Passage,
        labels: list[Label],
        standing: list[Known],
        strangers: list[Known],
        before: list[Line],
    ) -> Example:
        linked = {number for label in labels for number in label.links}
        said, names = terms_of(passage.own), {label.name for label in labels} - {""}

        def merit(known: Known) -> float:
            shared = len(said & self._memo(known, passage).terms)
            return shared + (known.label.name in names) + self._random.random()

        own = sorted(standing, key=lambda k: 99 * (k.label.number in linked) + merit(k))[
            3 - SHOWN :
        ]
        # The very claim that the passage replaces, but of someone else.
        twins = [k for k in own if k.label.number in linked and k.label.subject == "I"]
        others = [
            self._known(k.label, replace(k.line, speaker=self._name("person")), "")
            for k in twins
            if self._chance(0.2)
        ]
        others += _unrelated(passage, labels, sorted(strangers, key=merit, reverse=True)[:SHOWN])
        known = (own + others)[:SHOWN]
        memos = [self._memo(each, passage) for each in known]
        recent = [any(each.line is line for line in before) for each in known]
        numbers = [each.label.number if place < len(own) else 0 for place, each in enumerate(known)]
        tokens = self._vocabulary.tokens(passage)
        values = [_value(label, passage, tokens, numbers) for label in labels]
        return Example(tokens, values, memos, clues(passage, zip(memos, recent, strict=True)))

    def _memo(self, known: Known, passage: Passage) -> Memo:
        claim, name = known.claim, passage.turns[0].name
        name = name if name in claim.text or name in claim.subject else ""
        if name not in known.memos:
            known.memos[name] = self._vocabulary.memo(claim, name)
        return known.memos[name]

    def _known(self, label: Label, line: Line, user: str) -> Known:
        said = _utterance(line, user)
        claim = claim_of(_finding(label, line), said)
        if self._chance(0.06):  # The reader often finds no slot, and callers word their own.
            claim = statement(label.quote[1:], said)
        elif label.kind in ("set", "add") and self._chance(0.1):
            text = sentence_for(claim.subject, claim.attribute, claim.value, "set", "positive")
            claim = claim.model_copy(update={"text": text})
        elif label.kind == "was":
            claim = claim.model_copy(update={"attribute": f"former {claim.attribute}"})
        return Known(label, line, claim)

    def _renamed(self, story: list[Line]) -> list[Line]:
        """Each new word has the old one's length, so that the labels' offsets hold."""
        swaps = {}
        for line in story:
            for label in line.labels:
                for word in _WORD.findall(_spelt(line, label.value)):
                    if word.isdigit() and len(word) in (3, 5, 6):
                        swaps[word] = str(self._random.randrange(10 ** len(word))).zfill(len(word))
                    elif label.value_type and word.istitle() and self._chance(0.7) and terms(word):
                        others = self._names.get((label.value_type, len(word)), [word])
                        swaps[word.lower()] = self._random.choice(others)

        def swap(found: re.Match[str]) -> str:
            word = swaps.get(found[0].lower(), found[0])
            return _recased(word, str.lower if found[0].islower() else str.title)

        lines = {}
        for line in story:
            text = _WORD.sub(lambda w: swap(w) if w[0].lower() in swaps else w[0], line.text)
            before = [lines[id(each)] for each in line.before]
            speaker = line.speaker and _WORD.sub(swap, line.speaker)
            lines[id(line)] = replace(line, text=text, before=before, speaker=speaker)
        return list(lines.values())

    def _padded(self, line: Line) -> Line:
        """With idle talk before or after it."""
        idle = self._random.choice(self._idle)
        if '"' in idle or "\n" in idle or ":" in idle or len(idle) > 200:
            return line
        first, second = (idle, line.text) if self._chance(0.5) else (line.text, idle)
        text = first + (" " if first[-1] in ".?!" else ". ") + second
        shift = len(text) - len(second) if first is idle else 0

        def moved(place: Place | str | None) -> Place | str | None:
            is_here = isinstance(place, tuple) and not place[0]
            return (0, place[1] + shift, place[2] + shift) if is_here else place

        labels = [
            replace(
                label,
                **{
                    key: moved(getattr(label, key))
                    for key in ("quote", "value", "subject", "topic")
                },
                dates={role: moved(place) for role, place in label.dates.items()},
            )
            for label in line.labels
        ]
        return replace(line, text=text, labels=labels)

    def _name(self, kind: str) -> str:
        return self._random.choice(self._names[kind, self._random.randint(4, 7)]).title()

    def _chance(self, share: float) -> bool:
        return self._varies and self._random.random() < share


def _unrelated(passage: Passage, labels: list[Label], others: list[Known]) -> Iterator[Known]:
    """Claims of other stories on which the passage cannot bear."""
    places = (place for each in labels for place in (each.value, each.topic, each.subject))
    told = set(terms(" ".join(_text(passage, place) for place in places)))
    has_links = any(label.links for label in labels)
    slots = {label.name for label in labels if label.kind not in ("add", "did") and not label.topic}
    for other in others:
        claim, label = other.claim, other.label
        is_own = label.subject in ("I", "-", "you")
        topic = _spelt(other.line, label.topic) if label.topic else ""
        is_general = is_own and not label.topic and label.kind in ("set", "next", "will")
        if (is_own and label.name in slots) or (is_general and has_links):
            continue
        if told.isdisjoint(terms(f"{claim.value} {topic} {claim.subject * (not is_own)}")):
            yield other


def _recased(text: str, change) -> str:
    return change(text) if len(change(text)) == len(text) else text


def _utterance(line: Line, user: str) -> Utterance:
    speaker = line.speaker or (user if line.role == "user" else None)
    return Utterance(line.text, _AT, speaker, line.role, addressee=user or "User")


def _spelt(line: Line, place: Place) -> str:
    return [line, *line.before][place[0]].text[place[1] : place[2]]


def _text(passage: Passage, place: Place | str | None) -> str:
    words = _words(passage, place) if isinstance(place, tuple) else []
    return passage.spelt(words[0], words[-1]) if words else ""


def _finding(label: Label, line: Line) -> Finding:
    is_named = not isinstance(label.subject, str)
    return Finding(
        **_classes(label),
        value=label.value[1:],
        quote=label.quote[1:],
        subject=_spelt(line, label.subject) if is_named else "",
        topic=_spelt(line, label.topic) if label.topic else "",
    )


def _classes(label: Label) -> dict[str, object]:
    owner = label.subject if isinstance(label.subject, str) else ""
    return {name: owner if name == "owner" else getattr(label, name) for name in CLASSES}


def _words(passage: Passage, place: Place, *, own: bool = False) -> list[int]:
    back, start, end = place
    words = list(enumerate(passage.words))[passage.lead if own else 0 :]
    return [i for i, word in words if word.back == back and word.start < end and start < word.end]


def _range(tokens: Tokens, words: list[int]) -> Range:
    return (tokens.words[words[0]], tokens.words[words[-1]]) if words else IGNORED


def _value(label: Label, passage: Passage, tokens: Tokens, known: list[int]) -> Value:
    pointers = []
    for place in (label.value, label.quote, label.subject, label.topic):
        edges = _range(tokens, _words(passage, place)) if isinstance(place, tuple) else (0, 0)
        pointers += [(edge, edge) for edge in edges]
    for place in (label.dates.get("from") or label.dates.get("on"), label.dates.get("until")):
        pointers.append(_range(tokens, _words(passage, place)) if place else (0, 0))
    return Value(
        [tokens.words[word] for word in _words(passage, label.value, own=True)],
        [CLASSES[name].index(choice) for name, choice in _classes(label).items()],
        pointers,
        [LINKS.index(label.links.get(number, "")) for number in known],
    )
