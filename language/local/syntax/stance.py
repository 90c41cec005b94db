"""Whether words assert anything, and where the next assertion starts if no mark shows it.

Questions, suppositions, hedges and small talk assert nothing.
"""

from ...english.classes import (
    ADVERBS,
    AUXILIARIES,
    DESCRIPTIONS,
    DETERMINERS,
    FILLERS,
    FUNCTION_WORDS,
    HEDGES,
    LIGHT_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION_WORDS,
    SMALL_TALK,
    SUBORDINATORS,
)
from ...english.inflection import FORMS
from ...english.words import UNSPACED, word_set
from ..lexicon.frames import match_frame
from ..tokens import Tokens, mentions, phrase_at, words
from .verbs import VerbGroup, has_form, lemma_of

_SUPPOSITIONS = word_set(
    """if unless suppose supposing imagine assuming hypothetically pretend let_us_say say_i say_we
    say_my say_the in_theory for_example for_instance provided_that in_a_perfect_world ideally
    in_my_dream i_dreamt i_dreamed roleplay role-play translate"""
)
_TAKING_BACK = word_set("just_kidding kidding jk only_joking joking i_wish i_think maybe or_not")
_TELLING = word_set("pregnant sick ill dead broken remote tall rich poor")
_TENTATIVE = word_set("might may could would")
_ORDERS = word_set(
    """always never do_not stop avoid keep_answers keep_replies keep_responses keep_your_answers
    keep_your_replies keep_your_responses"""
)
_FOR_GOOD = word_set("from_now_on going_forward in_future in_the_future")
_COURTESIES = word_set(
    """thanks thank congrats congratulations glad good_luck best_of_luck let_me feel_free
    hope happy_to happy_birthday great_to good_to nice_to great_job well_done way_to_go sorry_to
    sorry_for sorry_about take_care have_a see_you talk_to talk_soon keep_up keep_it keep_going
    can_not_wait i_can_not_wait looking_forward i_am_glad i_am_so_glad i_am_sorry i_am_so_sorry
    i_appreciate i_really_appreciate i_apologize i_apologise i_am_here i_am_happy_to i_can_help
    i_agree i_understand i_see here_is here_are sounds what_a no_problem as_an_ai
    keepalive keep-alive heartbeat healthcheck"""
)
CIRCUMSTANCES = word_set("when whenever while once after before since until as")
_INTERJECTED = (
    (SMALL_TALK | DESCRIPTIONS) - FUNCTION_WORDS - frozenset(FORMS) - {"time", "day", "hope"}
)
# After one of these, the next clause is reported, supposed or remembered: not asserted.
_EMBEDDING = SUBORDINATORS | word_set(
    """say tell think believe know hear assume claim guess wish hope dream dreamt pretend imagine
    suppose reckon bet doubt lie write sure like case time day year summer reason way place maybe
    perhaps not never rumour rumor told says assumes assumed claims claimed or than"""
)


def asks(tokens: Tokens) -> bool:
    """Word order alone tells a question, since chat often drops the mark."""
    if len(tokens) < 2:
        return False
    first, second = tokens[0], tokens[1]
    if first.word in QUESTION_WORDS:
        if first.word == "what" and second.word in ("a", "an"):
            return False
        return first.word != "when" or second.word in AUXILIARIES
    if first.word not in AUXILIARIES or first.date:
        return tokens[-1].word.endswith(("吗", "呢", "ですか", "ますか")) or first.word[0] == "¿"
    if second.word == "not" and len(tokens) > 2:
        second = tokens[2]
    named = second.proper or (first.word in ("is", "does", "did") and second.word not in FORMS)
    return named or second.word in PRONOUNS | DETERMINERS


def supposes(tokens: Tokens) -> bool:
    return mentions(tokens, _SUPPOSITIONS)


def is_tentative(verb: VerbGroup) -> bool:
    """Whether the modal hedges, as it does not in "would prefer" and "could not"."""
    factual = verb.lemma == "prefer" or (verb.modal == "could" and verb.negated)
    return verb.modal in _TENTATIVE and not factual


def hedges(tokens: Tokens) -> bool:
    return mentions(tokens, HEDGES)


def casts_doubt(tokens: Tokens, index: int) -> bool:
    return bool(phrase_at(tokens, index, HEDGES) or phrase_at(tokens, index, _SUPPOSITIONS))


def takes_back(tokens: Tokens) -> bool:
    """A sentence that withdraws the one before it."""
    return " ".join(token.word for token in tokens if token.is_word) in _TAKING_BACK


def is_standing_order(tokens: Tokens) -> bool:
    """A request that outlasts the conversation: "never use emoji"."""
    start = next((i for i, token in enumerate(tokens[:4], 1) if token.word == ":"), 0)
    return phrase_at(tokens, start, _ORDERS) > 0 or mentions(tokens, _FOR_GOOD)


def is_small_talk(tokens: Tokens) -> bool:
    return phrase_at(tokens, 0, _COURTESIES) > 0 or not substance(tokens)


def substance(tokens: Tokens) -> int:
    """How many words carry content. In scripts without spaces, two characters count as one."""
    return sum(
        max(1, len(token.word) // 2) if token.word[0] >= UNSPACED[0] else 1
        for token in tokens
        if token.is_word and (token.word not in LIGHT_WORDS or token.word in _TELLING)
    )


def starts_unmarked(before: Tokens, ahead: Tokens) -> bool:
    """Chat leaves commas out: "when I was six we moved", "it is 9 not 8"."""
    token, then = ahead[0], ahead[1].word if ahead[1:] else ""
    if not before or token.proper:
        return False
    if token.word in ("if", "unless"):
        return True
    if token.word == "not":
        last = before[-2] if before[-1].word == "now" and before[1:] else before[-1]
        after_value = last.proper or last.has_digit or last.word not in LIGHT_WORDS
        return len(before) > 2 and after_value and then not in ("to", "only") and then not in FORMS
    if token.word not in ("i", "we", "my", "our") or before[-1].word in PREPOSITIONS:
        return False
    said = words(before[-12:])
    if before[0].word in CIRCUMSTANCES or said[:2] == ["back", "when"]:
        fronted = 2 < len(before) <= 8 and not any(t.date for t in before[:2])
        return fronted and token.word in ("i", "we")
    if all(word in _INTERJECTED for word in said):
        return True
    if any(word in _EMBEDDING or lemma_of(word) in _EMBEDDING for word in said):
        return False
    if said[-1] in AUXILIARIES or all(t.date or t.word in FUNCTION_WORDS for t in before):
        return False
    if token.word in ("my", "our"):
        ended = token.paused or said[-1] in FILLERS | {"now"} or before[-1].proper
        return ended and not AUXILIARIES.isdisjoint(words(ahead))
    return token.paused or said[-1] in FILLERS or (not _ends_in_a_verb(before) and _is_whole(ahead))


def _ends_in_a_verb(tokens: Tokens) -> bool:
    """Any verb may govern what follows: "my boss insists I move"."""
    last = tokens[-1]
    if last.proper or last.date or (tokens[1:] and tokens[-2].word in DETERMINERS | PREPOSITIONS):
        return False
    return last.word in FORMS or last.word.endswith(("s", "ed", "ing"))


def _is_whole(clause: Tokens) -> bool:
    """ "I live in Oslo" lacks nothing, as "I live in" does after "the town"."""
    rest = [token for token in clause[1:] if token.word not in ADVERBS]
    if len(rest) > 2 and rest[0].word in ("am", "are", "have") and rest[1].word in FORMS:
        rest = rest[1:]
    if len(rest) < 3 or not (has_form(rest[0], "base", "past", "gerund", "participle")):
        return False
    matched = match_frame(lemma_of(rest[0].word), rest[1:])
    if not matched or not matched[1] or len(matched[1]) == len(rest) - 1:
        return False
    return matched[1][0].word not in FUNCTION_WORDS
