"""What a clause says besides its value, which must outlast that value."""

from dataclasses import replace

from ...english.classes import FUNCTION_WORDS, PREPOSITIONS
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, IDENTIFYING
from ..syntax.clauses import Clause
from ..syntax.stance import substance
from ..tokens import Tokens, implied, spell, words
from .findings import Discourse, Finding
from .nouns import apposed_name

_JOINTS = word_set(", ; and ( - – —")
_OWN = word_set("my our his her their")
_KIN = IDENTIFYING | word_set("kids children sons daughters twins baby dogs cats")


def with_details(
    findings: list[Finding], lead: Tokens, clause: Clause, context: Discourse
) -> list[Finding]:
    """The daughter of "I live in Leeds with my daughter" gets a fact that a move leaves alone."""
    states = [each for each in findings if each.mode != "end" and each.aspect != "event"]
    if not states or clause.verb.negated or clause.has_ceased:
        return findings
    main, tail, found = states[-1], _tail(states, clause.rest), list[Finding]()
    if words(tail[:1]) == ["with"] and main.attribute in ("home", "address"):
        main.omit = [*main.omit, *tail]
        wording = [*clause.tokens[: -len(clause.rest)], *tail]
        found.append(_detail(main.subject, wording, "live", spell(tail)))
    elif words(tail[:1]) == ["who"]:
        found.append(_detail(main.value, [implied(main.value, tail[0], proper=True), *tail[1:]]))
    else:
        found += _mention(tail, context)
    if main.mode == "set":
        found += _mention(lead[:-1], context) if _OWN & {*words(lead[1:2])} else []
        found += _of_the_subject(main.subject, clause, context)
    return [*findings, *found]


def _tail(findings: list[Finding], rest: Tokens) -> Tokens:
    """From the first word after the values at which somebody or something else comes in."""
    last, is_set = findings[-1], findings[0].mode == "set"
    values = {word for each in findings for word in each.value.lower().split()} - FUNCTION_WORDS
    start = max((i for i, t in enumerate(rest, 1) if is_set and t.word in values), default=1)
    for index in range(start, len(rest) - 1):
        joint, ahead = rest[index].word, rest[index + 1 :]
        said = words(ahead)
        if said[0] == "who":
            return ahead if is_set and index == start and last.value[0].isupper() else ()
        named = (said[0] in _OWN and apposed_name(ahead[:3])) or (
            joint in PREPOSITIONS and "who" in said
        )
        company = joint == "with" and (last.attribute in ("home", "address") or _KIN & {*said[:3]})
        added = said[0] in _OWN or (joint in _JOINTS and said[0] in ("with", "a", "an"))
        if not ahead[0].date and (named or (is_set and (company or added))):
            return rest[index + (joint not in PREPOSITIONS) :]
    return ()


def _of_the_subject(who: str, clause: Clause, context: Discourse) -> list[Finding]:
    """ "My sister Lena, who is deaf, lives in Bonn" says more than a move can change."""
    said, size = words(clause.tokens), len(clause.subject)
    if said[size : size + 2] == [",", "who"] and "," in said[size + 2 :]:
        return [
            _detail(who, [*clause.subject, *clause.tokens[size + 2 : said.index(",", size + 2)]])
        ]
    phrase = clause.subject[:3]
    if phrase[0].word not in ("my", "our") or not (name := apposed_name(phrase)):
        return []
    if size != 3 and not clause.is_first_person:
        return []
    known = ATTRIBUTES[phrase[1].word]
    wording = [*name, implied("is", name[0]), *phrase[:2]]
    relation = _detail(context.speaker, wording, known.name, spell(name))
    return [relation if known.many else replace(relation, mode="set")]


def _mention(phrase: Tokens, context: Discourse) -> list[Finding]:
    """Whether it still goes with the next value is unknown, so the sentence does not say."""
    if substance(phrase) < 2:
        return []
    opening = [implied(word, phrase[0]) for word in ("I", "mentioned")]
    return [_detail(context.speaker, [*opening, *phrase[phrase[0].word in PREPOSITIONS :]])]


def _detail(subject: str, wording: Tokens, attribute: str = "detail", value: str = "") -> Finding:
    return Finding(
        subject, attribute, value or spell(wording), "add", "person", "aside", wording=wording
    )
