"""Statements that inform of nothing: reactions, compliments, encouragement and platitudes."""

from .stance import is_small_talk, substance
from .syntax import Clause
from .tokens import Tokens, words
from .vocabulary import DETERMINERS, LIGHT_WORDS, PRONOUNS, word_set

_PRAISE = word_set(
    """great good nice cool awesome amazing wonderful fantastic lovely beautiful gorgeous stunning
    incredible impressive inspiring inspirational special important key vital crucial essential
    rewarding fulfilling exciting fun cute adorable sweet perfect best precious priceless powerful
    peaceful magical delicious yummy glad happy proud grateful thankful lucky tough crazy funny
    interesting touching heartwarming uplifting motivating encouraging admirable worth blast
    appreciate admire respect"""
)
# Words that fit any life, and so tell of none.
_COMMONPLACES = _PRAISE | word_set(
    """life lives world people others difference impact journey joy happiness kindness passion
    dream dreams goal goals motivation inspiration encouragement strength success progress
    experience experiences moment moments memories challenge challenges opportunity opportunities
    effort efforts dedication determination positivity positive vibes energy power beauty peace
    comfort reminder perspective purpose connection together little step steps forward path
    motivate motivates motivated inspire inspires inspired remind reminds reminded bring brings
    brought give gives gave keeps keeping kept making matter matters pay pays paying stay staying
    push pushing determined focused curious supportive believe know knowing find finding show shows
    happen happens happened happening change changes feelings felt smile heart fingers crossing
    crossed pic picture photo shot having taking takes seen saw trying want wanted ups downs
    sometime wish best ahead loads ton tons"""
)
_ENOUGH_TO_KEEP = 4
_LINKING = word_set("be look sound feel seem")
_MINDING = word_set("remember memorise memorize forget")
_ECHOING = word_set("mention say tell")
_FIRST_PERSON = word_set("i me my we us our")


def is_idle(clause: Clause) -> bool:
    subject, rest, first_person = clause.subject, clause.rest, clause.is_first_person
    specific = _is_specific(rest) or (subject[0].word in ("my", "our") and len(subject) > 1)
    specific = specific or _is_specific(subject) or _opens_with_a_name(subject)
    unbound = subject[-1].word in PRONOUNS and not first_person
    told = clause.tokens if subject[-1].word in ("he", "she") else rest
    if unbound and substance(told) < 2 and not any(t.proper or t.has_digit for t in rest):
        return True
    if clause.has_ceased or (first_person and clause.verb.lemma == "work" and rest):
        return False
    if is_small_talk(clause.tokens[1:] if unbound else clause.tokens):
        return True
    if (
        specific
        or _particulars(clause.tokens) >= _ENOUGH_TO_KEEP
        or (clause.verb.negated and first_person)
    ):
        return False
    praises = not _PRAISE.isdisjoint(words(rest[:4]))
    if praises and not {"you", "your"}.isdisjoint(words(clause.tokens)):
        return True
    personal = not _FIRST_PERSON.isdisjoint(words(clause.tokens))
    pointed = unbound or subject[0].word in ("that", "those", "these")
    if praises and clause.verb.lemma in _LINKING and not personal:
        return pointed or subject[0].word != "the" or clause.verb.lemma != "be"
    return _particulars(clause.tokens) < (2 if unbound else 1)


def is_acknowledgement(clause: Clause) -> bool:
    """An assistant's "I'll remember that you swim" and "you said so" only repeat the user."""
    verb, said = clause.verb, words(clause.tokens)
    if words(clause.subject) == ["you"]:
        return verb.lemma in _ECHOING and verb.tense == "past"
    noted = "noted" in said or not {"note", "mind"}.isdisjoint(words(clause.rest[:3]))
    echoed = not {"you", "your"}.isdisjoint(said) or verb.tense == "future"
    return clause.is_first_person and echoed and (verb.lemma in _MINDING or noted)


def is_idle_remark(tokens: Tokens) -> bool:
    """The same, for English words in which the grammar found no clause."""
    if _is_specific(tokens):
        return False
    particulars = _particulars(tokens)
    addressed = particulars < _ENOUGH_TO_KEEP and not {"you", "your"}.isdisjoint(words(tokens))
    return particulars < 2 or (addressed and not _PRAISE.isdisjoint(words(tokens)))


def _is_specific(tokens: Tokens) -> bool:
    return any(token.proper or token.has_digit or token.date for token in tokens)


def _opens_with_a_name(subject: Tokens) -> bool:
    first = subject[0]
    common = first.word in LIGHT_WORDS | _COMMONPLACES | DETERMINERS or first.word.endswith("ing")
    return len(subject) == 1 and not common


def _particulars(tokens: Tokens) -> int:
    return substance([token for token in tokens if token.word not in _COMMONPLACES])
