"""A later sentence may put an amount right: "sorry, it was $35".

Episodes are read, not claims, because an extractor makes little of such a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...events.times import from_micros
from ...graph.rows import EpisodeRow
from ...graph.snapshot import Snapshot
from ...language.dates import find_dates
from ...language.dates.sentence import sentence_spans
from .amounts import CURRENCIES, Amounts, amounts_in, figures_in, without_amounts
from .kinds import EMPTY_WORDS, PURCHASE, kind_words
from .quantities import is_rate
from .senses import affirmed, passed_over
from .tellings import Telling

_TURNS_BACK = 200
_CUE = re.compile(
    r"\b(?:actually|correction|sorry|oops|wait|I meant?|make (?:that|it)|my (?:mistake|bad)|typo"
    r"|I was wrong|in fact|turn(?:s|ed) out|misspoke)\b|^no,|(?:,|and) not \D{0,4}\d",
    re.I,
)
_ADDS = re.compile(r"\b(?:another|again|also|too|second|extra|more)\b", re.I)
_POINTS_BACK = re.compile(r"\b(?:the|that|my|our)\b", re.I)
_NO_TOPIC = EMPTY_WORDS | {PURCHASE} | kind_words("no not only just price total bill came oh be")


class _Sentence(NamedTuple):
    episode: EpisodeRow
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.episode.text[self.start : self.end].strip()

    def holds(self, telling: Telling) -> bool:
        start, end = telling.claim.span_start, telling.claim.span_end
        return start is None or end is None or (start < self.end and self.start < end)

    def dates(self) -> set[tuple[object, object]]:
        said = from_micros(self.episode.at, self.episode.offset_s)
        return {(d.period.start, d.period.end) for d in find_dates(self.text, said, tense="past")}


def corrected(snapshot: Snapshot, tellings: Sequence[Telling]) -> list[Telling]:
    """With their amounts as last put right, and less the tellings that only do that."""
    priced = [each.told for each in tellings if each.amounts or each.amount_unclear]
    if not priced:
        return list(tellings)
    by_episode: dict[str, list[Telling]] = defaultdict(list)
    for telling in tellings:
        by_episode[telling.episode.id].append(telling)
    for wrong, right in _corrections(snapshot, min(priced)):
        told = by_episode[right.episode.id]
        told[:] = [each for each in told if not right.holds(each)]
        told = by_episode[wrong.episode.id]
        told[:] = [_put_right(each, wrong, right) if wrong.holds(each) else each for each in told]
    return [telling for told in by_episode.values() for telling in told]


def _put_right(telling: Telling, wrong: _Sentence, right: _Sentence) -> Telling:
    new = amounts_in(affirmed(right.text))
    old = {unit for unit in telling.amounts if _measures([unit]) <= _measures(list(new))}
    if not old:
        return telling
    stated = [unit for unit, _ in figures_in(affirmed(wrong.text)) if unit in old]
    # With several figures, or a price for each, there is no telling what the new one stands for.
    is_clear = len(stated) == 1 and not is_rate(wrong.text) and not is_rate(right.text)
    kept = {unit: value for unit, value in telling.amounts.items() if unit not in old}
    return replace(
        telling,
        amounts=kept | new if is_clear else {},
        amount_unclear=not is_clear,
        corrected_in=(*telling.corrected_in, right.episode.id),
    )


def _corrections(snapshot: Snapshot, since: int) -> Iterator[tuple[_Sentence, _Sentence]]:
    """Each sentence that was put right, with the one that did it, in the order of the latter."""
    turns: dict[tuple[str | None, str], list[EpisodeRow]] = defaultdict(list)
    origins: dict[_Sentence, _Sentence] = {}
    for episode in snapshot.select(EpisodeRow, ("at", ">=", since), order=("at", "arrival")):
        spoken = turns[episode.speaker, episode.role]
        spoken.append(episode)
        if not (re.search(r"\d", episode.text) and _CUE.search(episode.text)):
            continue
        sentences = _sentences(episode)
        for before, right in zip([None, *sentences], sentences, strict=False):
            # "Oops." may be a sentence of its own.
            lead = before.text if before and len(before.text) < 20 else ""
            is_cued = _CUE.search(right.text) or _CUE.search(lead)
            if is_cued and (wrong := _corrected_by(right, spoken)):
                origins[right] = origins.get(wrong, wrong)
                yield origins[right], right


def _sentences(episode: EpisodeRow) -> list[_Sentence]:
    found = (_Sentence(episode, *span) for span in sentence_spans(episode.text))
    return [sentence for sentence in found if sentence.text]


def _corrected_by(right: _Sentence, spoken: Sequence[EpisodeRow]) -> _Sentence | None:
    new, old = amounts_in(affirmed(right.text)), amounts_in(passed_over(right.text))
    if not new or _ADDS.search(right.text) or right.text.endswith("?"):
        return None
    topic, dates = _topic(right.text), right.dates()
    is_named = old or (topic and (dates or _POINTS_BACK.search(right.text)))
    # One that names nothing is about this turn or the one before.
    for episode in reversed(spoken[-_TURNS_BACK if is_named else -2 :]):
        for each in reversed(_sentences(episode)):
            if episode is right.episode and each.start >= right.start:
                continue
            if (
                _has(each.text, new, old)
                and topic <= kind_words(each.text)
                and (not dates or dates <= each.dates())
            ):
                return each
    return None


def _topic(text: str) -> frozenset[str]:
    words = kind_words(without_amounts(_CUE.sub(" ", affirmed(text))))
    return frozenset(filter(str.isalpha, words)) - _NO_TOPIC


def _has(text: str, new: Amounts, old: Amounts) -> bool:
    figures = figures_in(affirmed(text))
    measured = _measures([unit for unit, _ in figures])
    return _measures(list(new)) <= measured and all(each in figures for each in old.items())


def _measures(units: Sequence[str]) -> set[str]:
    return {"money" if unit in CURRENCIES else unit for unit in units}
