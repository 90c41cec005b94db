"""A later sentence may put an amount right: "sorry, it was $35"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...events.claims import Period
from ...graph.rows import EpisodeRow
from .amounts import SOME_CURRENCY, Amounts, amounts_in, figures_in, measures_of, without_amounts
from .candidates import Candidates
from .clauses import Clause
from .kinds import EMPTY_WORDS, Kind, kind_words
from .markers import CORRECTS
from .mentions import Mention
from .quantities import is_rate
from .shorthand import written_out
from .stances import affirmed, passed_over

_CLAUSES_BACK = 200
_ADDS = re.compile(r"\b(?:another|again|also|too|second|extra|more)\b", re.I)
_POINTS_BACK = re.compile(r"\b(?:the|that|was|were|cost|came to)\b", re.I)
_TELLS_NEWS = re.compile(r"\b(?:I|spent|paid|bought|got|walked|ran|did)\b", re.I)
_NUMBER = re.compile(r"(?<![\d.,:])\d[\d,]*(?:\.\d+)?k?(?![\w:])")
_NO_TOPIC = EMPTY_WORDS | kind_words("no not only just price bill be wrong split")


def corrected(mentions: Sequence[Mention], found: Candidates) -> list[Mention]:
    """With their amounts as last put right, and less the mentions that only do that."""
    by_clause: dict[Clause, list[Mention]] = {clause: [] for clause in found.clauses}
    for mention in mentions:
        by_clause[mention.clause].append(mention)
    priced, origins = list[Clause](), dict[Clause, Clause]()
    for clause in found.clauses:
        turns = found.turns_before.get(clause.episode.id)
        if turns is not None and (wrong := _corrected_by(clause, priced, turns)):
            origin = origins[clause] = origins.get(wrong, wrong)
            by_clause[origin] = [_put_right(each, clause) for each in by_clause[origin]]
            by_clause[clause] = []
        if clause in origins or amounts_in(clause.text):
            priced.append(clause)
    return [mention for told in by_clause.values() for mention in told]


def _corrected_by(
    right: Clause, priced: Sequence[Clause], turns: Sequence[EpisodeRow]
) -> Clause | None:
    # "Oops." may be a sentence of its own.
    sentence = right.episode.text[max(right.span[0] - 20, 0) : right.span[1]]
    cues = list(CORRECTS.finditer(sentence))
    if (
        not cues
        or _ADDS.search(right.text)
        or right.text.endswith("?")
        or not _NUMBER.search(right.text)
    ):
        return None
    text, old = (
        affirmed(right.text),
        [value for _, value in figures_in(written_out(passed_over(right.text)))],
    )
    # "I actually spent $4 on coffee" is news.
    is_sure = old or any(cue["surely"] for cue in cues)
    if (
        not is_sure
        and _TELLS_NEWS.search(text)
        and not re.search(r"\b(?:for|on) th(?:e|at) ", text)
    ):
        return None
    topic, period = _topic(text), right.period()
    is_named = old or (topic and (period or _POINTS_BACK.search(text)))
    # One that names nothing is about this turn or its speaker's last.
    own = [
        turn.id for turn in turns if (turn.speaker, turn.role) == (right.episode.speaker, "user")
    ]
    for each in reversed(priced[-_CLAUSES_BACK:]):
        figures = figures_in(affirmed(each.text))
        if (
            each.episode.speaker == right.episode.speaker
            and (is_named or each.episode.id in (right.episode.id, *own[:1]))
            and measures_of(amounts_in(text))
            <= measures_of(unit for unit, _ in figures or [(SOME_CURRENCY, 0)])
            and set(old) <= {value for _, value in figures}
            and topic <= kind_words(each.text)
            and (not period or (each.period() or _day_of(each, period)) == period)
        ):
            return each
    return None


def _day_of(clause: Clause, period: Period) -> Period | None:
    return period if period.start.date() == clause.said.date() else None


def _topic(text: str) -> Kind:
    words = kind_words(without_amounts(CORRECTS.sub(" ", text)))
    return frozenset(filter(str.isalpha, words)) - _NO_TOPIC


def _put_right(mention: Mention, right: Clause) -> Mention:
    text, wrong = affirmed(right.text), affirmed(mention.clause.text)
    new: Amounts = amounts_in(text)
    if len(mention.amounts) == 1 and new.keys() <= {SOME_CURRENCY}:
        # A bare number is in the unit of the one that it replaces.
        bare = new or amounts_in(f"¤{_NUMBER.findall(text)[0]}" if _NUMBER.search(text) else "")
        new = dict(zip(mention.amounts, bare.values(), strict=False))
    old = {unit for unit in mention.amounts if measures_of([unit]) <= measures_of(new)}
    if not old:
        return mention
    # With several figures, or a price for each, there is no telling what the new one stands for.
    stated = [unit for unit, _ in figures_in(wrong) if unit in old]
    is_clear = len(stated) == 1 and not is_rate(wrong) and not is_rate(text)
    kept = {unit: value for unit, value in mention.amounts.items() if unit not in old}
    return replace(
        mention,
        amounts=kept | new if is_clear else {},
        amount_unclear=not is_clear,
        corrected_in=(*mention.corrected_in, right.episode.id),
    )
