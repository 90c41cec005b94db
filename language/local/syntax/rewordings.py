"""Idioms, requests and talk of "the user", put into the plain words that the grammar reads."""

import re
from dataclasses import dataclass

from ...english.classes import (
    AUXILIARIES,
    BEFORE_A_VERB,
    DETERMINERS,
    FILLERS,
    FUNCTION_WORDS,
    LIGHT_WORDS,
    NOW,
    OPENERS,
    PREPOSITIONS,
)
from ...english.inflection import FORMS, third_person
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, COMMON_NOUNS, DOSE_UNITS, IDENTIFYING, NOT_PLACES
from ..tokens import Token, Tokens, implied, is_number, mentions, phrase_at, spell, words
from .clauses import opens_a_predicate
from .verbs import has_form, lemma_of

# A pattern fits the start of a clause, or all of it if it ends in a full stop. Bars separate
# choices, and a question mark makes a word optional. Capitals stand for a kind of phrase, which
# the paraphrase recalls as 1. What follows the pattern is kept.
_DWELLING = "place|home|flat|apartment|house"
_POST = "job|gig|role|position"
_IDIOMS = {
    "I live in 1": f"""NAME is my|our new? home .
        home for me|us is NAME
        home is PROPER
        NAME is where i|we live
        SELF call NAME home
        SELF a NAME resident|local .
        SELF a resident of NAME
        my|our? new {_DWELLING} is? in NAME
        greetings|hello|writing? from my|our new {_DWELLING} in NAME
        SELF all? settled|settling in|into? my|our|the new {_DWELLING} in NAME
        SELF all settled in|into PROPER""",
    "I moved to 1": """SELF made|completed the|my|our big? move to NAME
        the|my|our? move to NAME is done|complete""",
    "I moved to the 1": "they|work have|has? moved|transferred|switched me to the THING",
    "I started at 1": f"""it? is|was? my? first day|week at|with NAME
        SELF had|survived|finished my first day|week at|with NAME
        new {_POST} at|with NAME .
        SELF started a|my new? {_POST} at|with NAME
        SELF jumped ship to NAME
        SELF changed|switched|moved companies|employers to NAME
        NAME has? hired me""",
    "I got a job at 1": f"SELF got|landed|took|accepted a|my new? {_POST} at|with NAME",
    "I got promoted to 1": "they|work have|has? promoted me to THING",
    "I will start at 1": f"""my? first day at|with NAME is
        my new {_POST} at|with NAME starts|begins
        SELF start|starting a|my new job at|with NAME""",
    "I left 1": """my? last day at|with NAME was
        it? is|was? my? last day at|with NAME .
        SELF had my last day at|with NAME
        NAME let me go
        NAME laid me off
        NAME fired me""",
    "I will leave 1": "my? last day at|with NAME is",
    "my manager is 1": """NAME manages me
        NAME is managing me""",
    "the on-call engineer is 1": "NAME is on call .",
    "I gave up 1": "SELF done with THING for good",
    "I stopped taking 1": "THING? has? took|taken|weaned me off of? the|my? NAME",
    "I hate 1": "SELF can not stand THING",
    "my hourly rate is 1": "SELF charge|bill FIGURE a|an|per hour",
    "my pronouns are 1": "SELF use|prefer WORD pronouns",
    "I go by 1": """you? can? call me NAME
        address me as PROPER
        refer to me as PROPER
        my preferred name is NAME
        my? everyone|everybody|people|friends call|calls me PROPER
        SELF would? prefer|want|like to be called NAME
        SELF would? prefer|want|like to go by NAME""",
    "my email is 1": """you? can? reach|email|contact|mail me at|on EMAIL
        SELF reachable at|on EMAIL""",
    "my phone number is 1": """you? can? reach|call|text|contact|ring me at|on PHONE
        SELF reachable at|on PHONE""",
    "my shoe size is 1": """SELF wear|take? a? size FIGURE in? shoe|shoes""",
    "I weigh 1": """SELF back? down|up to WEIGHT on? the? scale|scales? .
        SELF weighed|weighing in? at? WEIGHT
        the|my? scale|scales says|say|said|shows|read|reads WEIGHT""",
    "I take 1": """SELF went|gone|moved|dropped|tapered? back? up|down? to DOSE
        THING? has? put|started|switched|moved|bumped|upped|dropped me up|down? on|to DOSE
        THING? has? prescribed me? DOSE
        on DOSE""",
    "I am allergic to 1": "SELF have|got|developed a|an severe|mild|bad? WORD allergy",
}
_NOUN = r"[PNFw]\S* "
_AMOUNT = r"F\S*(?: .)?(?:{units}) "
_PHRASES = {
    "SELF": r"(?:.(?:i|we) (?:.(?:am|are|have) )?)?",
    "NAME": r"((?:[PN]\S+ ){1,4})",
    "PROPER": r"((?:P\S+ ){1,4})",
    "WORD": r"([PNw]\S+ )",
    "THING": rf"((?:.(?:the|my|our) )?(?:{_NOUN}){{1,4}})",
    "THING?": rf"(?:(?:.(?:the|my|our) )?(?:{_NOUN}){{1,3}}|.(?:she|he|they) )?",
    "FIGURE": r"(F\S+ )",
    "EMAIL": r"(.[^\s@]+@\S+ )",
    "PHONE": r"(?=(?:[^a-z]*\d){7})((?:F[-+\d.]+ ){1,5})",
    "WEIGHT": "(" + _AMOUNT.format(units="kg|kgs|kilos|lb|lbs") + ")",
    "DOSE": "((?:[PNw]\\S+ )?" + _AMOUNT.format(units="|".join(sorted(DOSE_UNITS))) + ")",
    ".": r"(?=(?:D\S+ )*$)",
}
_LONGEST_IDIOM = 14
_ASIDES = FILLERS | NOW | word_set("just already recently really anymore")
_UNSAID = word_set("just already really")
_COMMON = LIGHT_WORDS | COMMON_NOUNS | NOT_PLACES | {*ATTRIBUTES, *FORMS}
_POLITE = word_set("please ok ,")
_ANOTHER_VOICE = word_set("i me my we our you your")
_OF_SOFTWARE = word_set(
    """an_admin an_administrator an_owner is_admin root superuser logged authenticated authorised
    authorized redirected credentials permissions null"""
)
_SUBJECTS = word_set("he she they")
_OWNERS = word_set("his her their")
_JOINTS = word_set("and but , ;")
_ADVERBIAL = BEFORE_A_VERB | {"no", "longer"}
_NOT_PLURALS = word_set("years 's")


def _compile(pattern: str) -> re.Pattern[str]:
    """Matches a clause written as its words, each led by the letter of its kind."""
    parts = (
        _PHRASES.get(part) or f"(?:[^D](?:{part.rstrip('?')}) ){'?' * part.endswith('?')}"
        for part in pattern.split()
    )
    return re.compile("".join(parts))


_PATTERNS = [
    (_compile(pattern), paraphrase.split())
    for paraphrase, patterns in _IDIOMS.items()
    for pattern in patterns.splitlines()
]


def _kind(token: Token) -> str:
    """Date, figure, proper name, function word, common word, or what may be a name."""
    if token.date:
        return "D"
    if token.has_digit or is_number(token):
        return "F"
    if token.proper:
        return "P"
    if not token.is_word or token.word in FUNCTION_WORDS or token.word == "'s":
        return "f"
    return "w" if token.word in _COMMON else "N"


def in_plain_words(tokens: list[Token]) -> list[Token]:
    """The tokens themselves if they hold no idiom."""
    start = next((i for i, token in enumerate(tokens) if not token.date), 0)
    said, asides = _parted(tokens[start:])
    written = "".join(f"{_kind(t)}{'_'.join(t.word.split())} " for t in said)
    for pattern, paraphrase in _PATTERNS:
        if found := pattern.match(written):
            first, last, end = (written.count(" ", 0, at) for at in (*found.span(1), found.end()))
            plain = _filled(paraphrase, said[first:last], said[:end])
            rest = [
                t for t in tokens[start:] if t.start >= said[end - 1].end and t not in said[:end]
            ]
            within = [t for t in asides if t not in rest and t.word not in _UNSAID]
            for moved in tokens[:start][:1]:
                moved.text = moved.word if moved.word in LIGHT_WORDS else moved.text
            return [*plain, *rest, *tokens[:start], *within]
    return tokens


def _parted(tokens: Tokens) -> tuple[list[Token], list[Token]]:
    """The words that an idiom must match, and the asides that may stand among them."""
    said: list[Token] = []
    asides: list[Token] = []
    index = 0
    while index < len(tokens) and len(said) < _LONGEST_IDIOM:
        size = 0 if tokens[index].proper else phrase_at(tokens, index, _ASIDES)
        (asides if size else said).extend(tokens[index : index + (size or 1)])
        index += size or 1
    return said, asides


def _filled(paraphrase: list[str], phrase: Tokens, idiom: Tokens) -> list[Token]:
    """Its words lie at the two ends of the idiom, so that a claim's span covers all of that."""
    phrase[0].proper |= phrase[0] is idiom[0] and phrase[0].text[0].isupper()
    end = idiom[-1].end
    plain = [implied(paraphrase[0], idiom[0])]
    for word in paraphrase[1:]:
        plain += phrase if word == "1" else [Token(word, word.lower(), end, end)]
    return plain


def reworded(tokens: list[Token]) -> list[Token]:
    return _as_done(tokens) or _as_stated(tokens) or _with_i_last(tokens) or tokens


def _as_done(tokens: Tokens) -> list[Token]:
    """Who asks to "update my address to X" has changed it."""
    start = next((i for i, t in enumerate(tokens) if t.word not in _POLITE), 0)
    said = words(tokens[start : start + 7])
    if said[:2] not in (["update", "my"], ["change", "my"]) or "to" not in said[3:]:
        return []
    if said[said.index("to") - 1] not in ATTRIBUTES:
        return []
    return [implied("I", tokens[start]), implied("changed", tokens[start]), *tokens[start + 1 :]]


def _as_stated(tokens: Tokens) -> list[Token]:
    """ "Use X as my email" says what the email is. With "for this order" after it, it does not."""
    if "use" not in words(tokens[:7]):
        return []
    kept = _without_asides(tokens)
    said = words(kept)
    cut = said.index("as") if "as" in said else 0
    value, slot = kept[1:cut], kept[cut + 1 :]
    if said[:1] != ["use"] or not value or words(slot[:1]) != ["my"]:
        return []
    if " ".join(word for word in words(slot[1:]) if word != "new") not in ATTRIBUTES:
        return []
    if not (value[0].proper or value[0].has_digit or "@" in value[0].word):
        return []
    return [*slot, implied("is", kept[0]), *value]


def _without_asides(tokens: Tokens) -> list[Token]:
    kept: list[Token] = []
    index = 0
    while index < len(tokens):
        size = phrase_at(tokens, index, NOW) or int(tokens[index].word in _POLITE)
        if not size:
            kept.append(tokens[index])
        index += size or 1
    return kept


def _with_i_last(tokens: Tokens) -> list[Token]:
    """ "Me and my wife moved" is "my wife and I moved"."""
    start = next((i for i, t in enumerate(tokens) if t.is_word and t.word not in OPENERS), 0)
    if words(tokens[start : start + 2]) != ["me", "and"]:
        return []
    me, joint, *rest = tokens[start:]
    size = 2 if words(rest[:1]) == ["my"] else 0
    size = next((i for i in range(size, len(rest)) if not rest[i].proper), 0)
    if not size or (size == 2 and not rest[1].proper and rest[1].word not in ATTRIBUTES):
        return []
    return [*tokens[:start], *rest[:size], joint, Token("I", "i", me.start, me.end), *rest[size:]]


@dataclass(slots=True)
class TheUser:
    """Reads "The user lives in Oslo", as models word a memory, as that user's "I live in Oslo".

    It follows one message, a sentence at a time. Only a token's `word` changes. Its `text` stays,
    so what is kept as written is still as written.
    """

    _is_alone: bool = False
    """The user is the subject and nobody else has been named, so "she" and "they" are the user."""
    _has_plural: bool = False

    def as_speaker(self, sentence: list[Token]) -> list[Token] | None:
        """The sentence in the first person, or None if it is not about the user."""
        said = words(sentence)
        if not (self._is_alone or "user" in said) or _means_another(sentence):
            self._is_alone = False
            return None
        tokens: list[Token] = []
        index, found, is_subject = 0, False, False
        while index < len(sentence):
            size, word = _mention_at(sentence, index)
            if size:
                self._is_alone, self._has_plural = word != "my", False
            elif word := self._pronoun_at(sentence, index):
                size = 1
            if size:
                first, last = sentence[index], sentence[index + size - 1]
                text = spell(sentence[index : index + size])
                tokens.append(Token(text, word, first.start, last.end, first.glued))
                found, is_subject = True, is_subject or word == "i"
            else:
                self._note(sentence, index)
                token = sentence[index]
                tokens.append(_agreeing(token, tokens) if is_subject else token)
            index += size or 1
        self._is_alone = self._is_alone and found
        return tokens if found else None

    def _pronoun_at(self, sentence: Tokens, index: int) -> str:
        word, then = sentence[index].word, sentence[index + 1 : index + 2]
        if not self._is_alone or not then or not then[0].is_word:
            return ""
        if word in _SUBJECTS and then[0].word != "and":
            return "" if word == "they" and self._has_plural else "i"
        return "my" if word in _OWNERS and then[0].word not in FUNCTION_WORDS else ""

    def _note(self, sentence: Tokens, index: int) -> None:
        token = sentence[index]
        known = ATTRIBUTES.get(token.word) or ATTRIBUTES.get(token.word.removesuffix("s"))
        animate = known and (known.holds == "person" or known.name in IDENTIFYING)
        placed = index > 0 and sentence[index - 1].word == "in"
        if animate or (token.proper and not token.date and not placed):
            self._is_alone = False
        elif token.word.endswith("s") and token.word not in FORMS:
            self._has_plural |= token.word not in _NOT_PLURALS


def _means_another(sentence: Tokens) -> bool:
    """Beside "I" or "you", or in talk of signing in, the user is that of some program."""
    return not _ANOTHER_VOICE.isdisjoint(words(sentence)) or mentions(sentence, _OF_SOFTWARE)


def _mention_at(sentence: Tokens, index: int) -> tuple[int, str]:
    """How many tokens name the user, and the word for them. "The user table" names none."""
    size = 2 if words(sentence[index : index + 2]) == ["the", "user"] else 1
    noun, after = sentence[index + size - 1], sentence[index + size :]
    if noun.word != "user":
        return 0, ""
    opens = all(t.date or not t.is_word or t.word in OPENERS for t in sentence[:index])
    if not opens and sentence[index - 1].word not in ("is", "was"):
        return 0, ""  # "Ana is the user's sister" is a memory, "it checks the user's key" none.
    if words(after[:1]) == ["'s"] and not (opens and opens_a_predicate(after[1:])):
        return size + 1, "my"
    if opens and words(after[:1]) == ["and"] and not _OWNERS.isdisjoint(words(after[1:2])):
        return size, "me"
    return (size, "i") if opens and _opens_with_a_verb(after) else (0, "")


def _opens_with_a_verb(tokens: Tokens) -> bool:
    """As "reports to Ana" does, and "reports are late" does not."""
    said = [token for token in tokens if token.word not in _ADVERBIAL]
    if not said or said[0].word in AUXILIARIES or said[0].word == "'s":
        return bool(said)
    first, *rest = said
    if first.word in FORMS or has_form(first, "past"):
        outbid = any(t.word in AUXILIARIES or _is_past(t) for t in rest[:1])
        return has_form(first, "past") or (has_form(first, "third") and not outbid)
    # A word that the lexicon lacks is the verb only if the sentence has no other.
    governs = any(t.proper or t.word in DETERMINERS | PREPOSITIONS for t in rest[:1])
    other = any(t.word in AUXILIARIES or (t.word in FORMS and not t.proper) for t in rest)
    return governs and not other and bool(_base_form(first))


def _is_past(token: Token) -> bool:
    return token.word in FORMS and has_form(token, "past")


def _base_form(token: Token) -> str:
    """Of a verb in the third person, or the empty string."""
    word = token.word
    if token.proper or not word.endswith("s") or not word.isalpha():
        return ""
    if word in FORMS:
        return "" if not has_form(token, "third") else "am" if word == "is" else lemma_of(word)
    stems = (word[:-3] + "y", word[:-2], word[:-1])
    return next((stem for stem in stems if third_person(stem) == word), "")


def _agreeing(token: Token, before: Tokens) -> Token:
    """The "lives" of "the user lives" and of "and lives" becomes "live"."""
    if token.word in _ADVERBIAL or not (word := _base_form(token)):
        return token
    last = next(t.word for t in reversed(before) if t.word not in _ADVERBIAL)
    if last != "i" and not (last in _JOINTS and token.word in FORMS):
        return token
    return Token(token.text, word, token.start, token.end, token.glued)
