"""Words that are not the speaker's own news: quotations, texts to work on, and make-believe."""

from .stance import is_request
from .tokens import Tokens, words
from .vocabulary import OPENERS, mentions, phrase_at, word_set

_SAYING = word_set(
    "said says wrote writes replied replies texted asked asks announced told_me told_us tells_me"
)
_NOT_QUOTING = word_set("i we you as like that")
_MESSAGES = word_set("text message email dm reply postcard voicemail")
_EXERCISES = word_set(
    """sentence grammar spelling lyrics paragraph dialogue proofread rewrite rephrase paraphrase
    how_do_you_say how_do_i_say how_would_you_say how_to_say"""
)
_WRITINGS = word_set("story poem song essay novel script joke")
_FIRST_PERSON = word_set("i we my our")
_GAMES = word_set(
    "pretend let_us_pretend roleplay role-play let_us_roleplay let_us_role-play let_us_role_play"
)
_PREMISES = word_set(
    """imagine_this picture_this suppose_this imagine_the_following let_us_imagine hypothetically
    hypothetically_speaking thought_experiment a_thought_experiment"""
)
_EARNEST = word_set("actually anyway seriously in_reality in_real_life irl but really btw")
_LONGEST_LEAD = 12


def quotes_another(sentence: Tokens) -> bool:
    """The "I" of "Tom said: I moved" is not the speaker."""
    said = words(sentence)
    if lead := _lead(sentence, (":", ",")):
        first = said[len(lead) + 1]
        if first in _FIRST_PERSON and _reports(lead):
            return True
        forwarded = "from" in said[1:3] and said[said.index("from") - 1] in _MESSAGES
        if forwarded and first in ("i", "we") and said[len(lead)] == ":":
            return True
    if said[0] not in _FIRST_PERSON or "," not in said:
        return False
    tag = [token for token in sentence[len(said) - said[::-1].index(",") :] if token.is_word]
    return len(tag) == 2 and (_reports(tag) or (tag[1].proper and _reports(tag[::-1])))


def is_exercise(sentence: Tokens) -> bool:
    """What follows "fix the grammar:" is a text to work on."""
    lead = _lead(sentence, (":",))
    if not lead or not _FIRST_PERSON.isdisjoint(words(lead[:1])):
        return False
    return mentions(lead, _EXERCISES) or (is_request(lead) and mentions(lead, _WRITINGS))


def is_make_believe(sentence: Tokens, already: bool) -> bool:
    """A game that one sentence starts goes on until another is in earnest."""
    said = [token for token in sentence if token.is_word]
    if already:
        return not phrase_at(said, 0, _EARNEST)
    said = said[phrase_at(said, 0, OPENERS) :]
    return phrase_at(said, 0, _GAMES) > 0 or 0 < len(said) == phrase_at(said, 0, _PREMISES)


def _lead(sentence: Tokens, marks: tuple[str, ...]) -> Tokens:
    """What stands before the first of the marks, if anything follows it."""
    opening = sentence[:-1][:_LONGEST_LEAD]
    return sentence[: next((i for i, token in enumerate(opening) if token.word in marks), 0)]


def _reports(lead: Tokens) -> bool:
    """Whether it is somebody else and a verb of saying, as "like I said" is not."""
    verb = any(phrase_at(lead, len(lead) - size, _SAYING) == size < len(lead) for size in (1, 2))
    return verb and _NOT_QUOTING.isdisjoint(words(lead))
