"""A speaker's words in the third person, so that they stand alone. English only."""

import re

from ..english.classes import BEFORE_A_VERB, FUNCTION_WORDS, MODALS
from ..english.inflection import FORMS, third_person
from ..english.words import PLAIN_WORD, word_set
from ..extraction import Utterance

_FOREIGN = word_set(
    """ich und nicht der die das ist ein eine zu mit für auf mein meine bei el la los las que de en
    y con por para mi un una es del ya al se je le les et est pas du à mon ma chez não uma com eu
    em meu minha il che di non sono ik het een mijn van"""
)
_ADVERBS = "|".join(sorted(BEFORE_A_VERB))
_PERSON = re.compile(
    r"(?<![\w'’/.@-])(?:(?P<subject>i|we|you)(?:['’]?(?P<short>m|ve)|['’](?P<shorter>re|ll|d))?"
    r"|(?P<other>my|our|your|me|mine|ours|myself|(?-i:us)))(?![\w'’/@-]|\.\w)",
    re.IGNORECASE,
)
_BEFORE_NO_PRONOUN = re.compile(r"\b(?:the|an?|type|class|grade|stage|coal|gold) $", re.IGNORECASE)
_NEXT = re.compile(rf"((?: (?:{_ADVERBS}))*) ([a-z'’]+)\b", re.IGNORECASE)
_LONG = {"m": " is", "re": " is", "ve": " has", "ll": " will", "d": " would"}
_AGREEING = {"am": "is", "are": "is", "were": "was", "dont": "doesn't", "havent": "hasn't"}
_PRONOUN = re.compile(
    r"(?:s?he|it|they)(?:(?=[ '’])|(?=s ))|(his|her|its|their)(?= )", re.IGNORECASE
)


def is_latin(text: str) -> bool:
    letters = [] if text.isascii() else [each for each in text if each.isalpha()]
    return sum(letter > "\u024f" for letter in letters) * 2 <= len(letters)


def is_foreign(text: str) -> bool:
    """Its small words, or its letters, are those of another language."""
    said = set(PLAIN_WORD.findall(text.lower()))
    return not is_latin(text) or len(said & _FOREIGN) > len(
        said & FUNCTION_WORDS - _FOREIGN - {"a", "me"}
    )


def retold(words: str, said: Utterance) -> str | None:
    """None if the words speak of neither the speaker nor an assistant's listener."""
    if is_foreign(words):
        return None
    parts, done, named = list[str](), 0, False
    for found in _PERSON.finditer(words):
        word = (found["subject"] or found["other"]).lower()
        is_listener = word in ("you", "your")
        is_a_name = _BEFORE_NO_PRONOUN.search(words, max(found.start() - 20, 0), found.start())
        is_a_name = is_a_name or (found.start() and found[0] in ("Me", "ME", "Mine"))
        is_numeral = found[0] == "I" and re.search(r"[a-z] [A-Z]\w+ $", words[: found.start()])
        if (
            found.start() < done
            or is_a_name
            or is_numeral
            or (is_listener and said.role != "assistant")
        ):
            continue
        name = said.addressee if is_listener else said.name
        parts.append(words[done : found.start()])
        done = found.end()
        if word in ("my", "our", "your", "mine", "ours"):
            named = named or bool(re.search(r"\bme and $", words[: found.start()], re.IGNORECASE))
            parts.append("their" if named and word in ("my", "our") else f"{name}'s")
        elif word in ("me", "us", "myself"):
            parts.append({"me": name, "us": f"{name} and others"}.get(word, "themselves"))
        else:
            short = (found["short"] or found["shorter"] or "").lower()
            is_plural = word == "we" or bool(
                re.match(r"(?:\S+ ){1,3}and $", words[: found.start()])
            )
            verb = {"re": " are", "ve": " have"}.get(short) if is_plural else None
            if short == "d" and re.match(r" (?:been|had|\w+ed)\b", words[done:]):
                verb = " had"
            parts += [f"{name} and others" if word == "we" else name, verb or _LONG.get(short, "")]
            if not (short or is_plural) and (then := _NEXT.match(words, done)):
                parts.append(f"{then[1]} {_agreeing(then[2])}")
                done = then.end()
            named = not is_listener
    return closed("".join([*parts, words[done:]]), said.name) if parts else None


def with_subject(
    words: str, said: Utterance, subject: str, spoken: str | None, *, may_be_elided: bool
) -> str | None:
    """A sentence that names the subject, which the turn calls `spoken`. None if it takes more than
    a name in place of a pronoun, or before a verb."""
    text = retold(words, said) or words
    text = re.sub(
        rf"^({re.escape(subject)}),? who(?:['’](s)\b)?", lambda m: m[1] + " is" * bool(m[2]), text
    )
    is_own = subject in (said.name, said.addressee)
    if subject in text or (spoken and not is_own and spoken.lower() in words.lower()):
        return closed(text, subject)
    if (pronoun := _PRONOUN.match(text)) and not is_own and spoken is not None:
        rest = re.sub(r"^s ", "'s ", text[pronoun.end() :])
        rest = re.sub(r"^['’]s (?=got |been )", " has ", rest)
        return closed(subject + "'s" * bool(pronoun[1]) + rest, subject)
    if re.match(r"(?:the )?user\b", text, re.IGNORECASE):
        return closed(text, subject)
    first = _NEXT.match(f" {text.lower()}")
    forms = FORMS.get(first[2], ("", frozenset[str]()))[1] if first else frozenset[str]()
    if first and is_own and may_be_elided and ("base" not in forms or first[2] == "quit"):
        verb = " has" if first[2] == "been" else " is" if "gerund" in forms else ""
        if verb or "past" in forms:
            return closed(f"{subject}{verb} {text[0].lower()}{text[1:]}", subject)
    return None


def _agreeing(verb: str) -> str:
    word = verb.lower()
    if irregular := _AGREEING.get(re.sub("['’]", "", word)):
        return irregular
    forms = FORMS.get(word, ("", frozenset[str]()))[1]
    is_inflected = word.endswith(("ed", "ing", "nt")) if not forms else "base" not in forms
    is_past = word in ("quit", "put", "set", "cut", "hit", "hurt", "was", "cannot")
    is_fixed = is_inflected or is_past or word in MODALS or not word.isalpha()
    return verb if is_fixed or (word in FUNCTION_WORDS and not forms) else third_person(word)


def closed(text: str, name: str) -> str:
    """An id such as u_123, or a name such as iPhone, keeps its spelling."""
    first = text.partition(" ")[0]
    if first.isalpha() and first.islower() and not text.startswith(name):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "!", "?")) else f"{text}."
