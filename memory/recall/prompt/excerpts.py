"""What a prompt shows of a turn: its facts where they say it all, and otherwise its words."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from ....language.discourse.acts import acts_of
from ....language.english.terms import terms
from ..turns import RecalledTurn, StatedFact
from .lines import doubters, fact_line, quote_line
from .page import Line
from .sentences import NEWS, TurnSentence, Wish, joined, question_of, telling

_LASTS, _SLOT_LASTS = 0.6, 0.4
_PLAIN_CHARS = 120
_LOOSE = re.compile(r"\b(?:it|that|this|these|those|them|his|her|others|wants?|trying|used to)\b")
"""Marks of a sentence that leans on its conversation, or tells of a passing effort."""
_GOING_ON = re.compile(r"\bis (?:\w+ly )?\w+ing\b|\b(?:today|so far|recently)\b|\d")
"""Marks of what is likely to change without a word that memory would notice."""

_WORDS_IN_A_MARK = 3


def excerpt(
    turn: RecalledTurn,
    sentences: Sequence[TurnSentence],
    before: RecalledTurn | None,
    answering: Collection[str],
    wish: Wish,
    is_reason: bool,
) -> list[Line]:
    """The lines of a turn that is needed. `answering` are its facts that match the question. One
    that is the reason for a doubt is shown even if it only asks for something."""
    question = question_of(before, turn, sentences) if before else ""
    sentences = telling(turn, sentences, wish, is_reply=bool(question) or is_reason)
    sentences = sentences if wish.past else _still_holding(turn, sentences)
    told = [each for each in turn.statements if any(each.is_within(s.span) for s in sentences)]
    shown = [each for each in turn.statements if wish.past or not each.is_outdated]
    stated = [each for each in shown if each in told]
    given = [e for e in shown if not e.is_parsed and (e.fact.id in answering or e in told)]
    # A fact's wording serves for one plain statement. Several read better as they were said.
    is_one = len(stated) == 1 and all(each.acts.news >= NEWS for each in sentences)
    facts = given or (stated if is_one and _is_plain(stated[0]) else [])
    if all(_is_restated(sentence, facts, wish) for sentence in sentences):
        return [fact_line(turn, each) for each in facts]
    words = joined(sentences, wish)
    further = [each for each in given if not set(terms(each.fact.value)) <= set(terms(words))]
    further += [e for e in stated if not question and _is_a_bare_value(e, sentences)]
    if outdated := dict.fromkeys(each.fact.value for each in told if each.is_outdated):
        words += f" (no longer holds: {'; '.join(outdated)})"
    if doubted := [each for each in told if each.doubts]:
        # One mark serves, and names only short values: marks take room from evidence.
        values = dict.fromkeys(each.fact.value for each in doubted)
        is_short = all(len(value.split()) <= _WORDS_IN_A_MARK for value in values)
        named = f": {'; '.join(values)}" if is_short else ""
        words += f" ({doubted[-1].caveat(turn.episode)}{named})"
    quote = quote_line(turn, words, before, question)._replace(doubted_by=doubters(told))
    return [quote, *(fact_line(turn, e) for e in further)]


def facts_alone(
    turn: RecalledTurn, sentences: Sequence[TurnSentence], answering: Collection[str], wish: Wish
) -> list[Line]:
    """The lines of a turn whose words are not shown. Local facts need their sentences."""
    return [
        fact_line(turn, each)
        for each in turn.statements
        if each.fact.id in answering and (wish.past or not each.is_outdated)
        if not each.is_parsed or any(s.acts.news >= NEWS for s in _own(sentences, each))
    ]


def lasting(
    turn: RecalledTurn, sentences: Sequence[TurnSentence], candidates: Collection[str]
) -> Iterator[StatedFact]:
    """Those of the facts that belong in a profile. Of local ones, that is what the speaker
    plainly said of themselves or theirs."""
    speaker = (turn.episode.speaker or "user").casefold()
    for each in (each for each in turn.statements if each.fact.id in candidates):
        is_own = each.fact.subject.casefold().partition("'s ")[0] == speaker
        is_order = each.fact.attribute == "instruction"
        is_slot = is_order or each.fact.lane == each.fact.slot
        if not each.is_parsed:
            yield each
        elif is_own and (is_order or (_is_plain(each) and not _GOING_ON.search(each.text))):
            # Its own clause must say so too, as a sentence may hold chatter beside its news.
            said = [sentence.acts for sentence in _own(sentences, each)]
            said += [acts_of(turn.episode.text[slice(*each.span)])] if said and each.span else []
            lasts = [acts.lasting + is_slot * acts.change for acts in said]
            if min(lasts, default=0) >= (_SLOT_LASTS if is_slot else _LASTS):
                yield each


def _own(sentences: Sequence[TurnSentence], statement: StatedFact) -> list[TurnSentence]:
    """The sentences that it came from, if they are the speaker's own. Earlier versions of the
    reader made facts of chatter and of pasted text."""
    return [s for s in sentences if statement.is_within(s.span) and not s.is_borrowed]


def _is_plain(statement: StatedFact) -> bool:
    """Whether its sentence is short and stands alone. The reader keeps words that it cannot
    parse as "Speaker: words"."""
    fact, text = statement.fact, statement.text.removeprefix("The ")
    opens_well = text.startswith((f"{fact.subject} ", f"{fact.subject}'s "))
    is_whole = len(text) <= _PLAIN_CHARS and not _LOOSE.search(text)
    return is_whole and (opens_well or fact.lane == fact.slot)


def _is_a_bare_value(statement: StatedFact, sentences: Sequence[TurnSentence]) -> bool:
    """Only its fact says what "no wait, 23" is of, since the value that it replaced is left out."""
    fact, words = statement.fact, frozenset[str]().union(*(each.terms for each in sentences))
    is_unnamed = fact.lane == fact.slot and words.isdisjoint(terms(fact.attribute))
    return statement.is_parsed and is_unnamed and len(words - set(terms(fact.value))) <= 1


def _still_holding(turn: RecalledTurn, sentences: Sequence[TurnSentence]) -> list[TurnSentence]:
    """Of "I wish. 915", the first words mean nothing once the figure is left out."""
    kept = [each for each in sentences if not _is_wholly_outdated(turn, each)]
    is_remnant = len(kept) < len(sentences) and not any(
        len(each.terms) > 1 or any(s.is_within(each.span) for s in turn.statements) for each in kept
    )
    return [] if is_remnant else kept


def _is_wholly_outdated(turn: RecalledTurn, sentence: TurnSentence) -> bool:
    """Whether it says nothing but values that were replaced, and a verb."""
    own = [each for each in turn.statements if each.is_within(sentence.span)]
    if not own or not all(each.is_outdated for each in own):
        return False
    facts = (each.fact for each in own)
    return len(_unsaid(sentence, (f"{f.subject} {f.attribute} {f.value}" for f in facts))) <= 1


def _is_restated(sentence: TurnSentence, statements: Collection[StatedFact], wish: Wish) -> bool:
    """Another reader than the local one may have chosen another verb."""
    own = [each for each in statements if each.is_within(sentence.span)]
    if not own or sentence.is_borrowed:
        return False
    missing = _unsaid(sentence, (each.text for each in own))
    is_minor = not own[0].is_parsed and not missing & wish.terms and "".join(missing).isalpha()
    return not missing or (len(missing) == 1 and is_minor)


def _unsaid(sentence: TurnSentence, texts: Iterable[str]) -> frozenset[str]:
    return sentence.terms.difference(*map(terms, texts))
