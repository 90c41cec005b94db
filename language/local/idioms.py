"""Set phrases and fragments of chat, put into the plain words that the grammar reads."""

import re

from ..english.classes import FILLERS, FUNCTION_WORDS, LIGHT_WORDS, NOW
from ..english.inflection import FORMS
from ..english.words import word_set
from .attributes import ATTRIBUTES, COMMON_NOUNS, DOSE_UNITS, NOT_PLACES
from .tokens import Token, Tokens, implied
from .vocabulary import is_number, phrase_at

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
