"""Text to sentences of tokens, with contractions spelt out and offsets kept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...runtime.priority import give_way
from ..dates.intervals import DatePhrase
from ..english.classes import DESCRIPTIONS
from ..english.numbers import NUMBER_WORDS
from ..english.sentences import Stop, stop_of

MAX_SENTENCE_TOKENS = 120
"""Longer sentences are cut, which keeps every later step linear in the text."""
_NOT_SPEECH = re.compile(
    r"<(recalled[_-]memories|relevant[_-]memories|system[_-]reminder)\b.*?(?:</\1>|\Z)"
    r"|```.*?(?:```|\Z)"
    r"|^[ \t]{0,8}(?:>|\#{1,6} )[^\n]*"
    r"|^[ \t]{0,8}(?:[-*•]|\d{1,3}[.)])(?= )",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_PIECE = re.compile(
    r"""(?P<stop>\n|[。！？]+)
    |(?P<quoted>"[^"\n]{1,200}"|“[^“”\n]{1,200}”|`[^`\n]{1,200}`)
    |(?P<smiley>(?<!\S)[:;]-?[()DPp/](?!\S)|<3)
    |(?P<mark>\.{2,}|[…—，；()\[\]]|--+(?!\w))
    |(?P<chunk>(?:[^\s。！？…—，；()\[\].,]|\.(?!\.)|,(?![^\W\d]))+|,)""",
    re.VERBOSE,
)
_PICTURES = (
    "\u231a\u23ff",
    "\u25a0\u27bf",
    "\u2b00\u2bff",
    "\U0001f000\U0001faff",
    "\ufe0f" * 2,
    "\u200d" * 2,
)
_CONTRACTION = re.compile(r"(.+?)(n't|'s|'m|'re|'ve|'ll|'d)")
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")
_SPELT_OUT = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}
_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_SHORTHAND_LISTING = """im=I_am ive=I_have dont=do_not doesnt=does_not didnt=did_not cant=can_not
cannot=can_not wont=will_not isnt=is_not arent=are_not wasnt=was_not havent=have_not
hasnt=has_not thats=that_is whats=what_is wheres=where_is hes=he_is shes=she_is
youre=you_are theyre=they_are weve=we_have gonna=going_to wanna=want_to u=you ur=your
dunno=do_not_know idk=I_do_not_know let's=let_us pls=please plz=please bc=because
b/c=because cos=because coz=because w/=with rn=right_now werent=were_not hadnt=had_not
couldnt=could_not wouldnt=would_not shouldnt=should_not theyve=they_have"""
_SHORTHAND = {
    short: full.split("_") for short, full in (p.split("=") for p in _SHORTHAND_LISTING.split())
}
_AFTER_IT_IS = ("a", "an", "the", "now", "not", "on", "in", "at", "been", "actually", "called")
_DAYS = ("today", "tonight", "tomorrow")
_A_DAY_IS = [["'s", word] for word in ("my", "our", "the", "a", "an")]
_NOT_OWNED = ("and", "or", "in", "on", "at", "for", "to", "is", "are", "was", "were", "the", "a")
_DESCRIPTIVE_ENDINGS = ("ful", "ous", "ive", "less", "able", "ible", "ing", "ed", "ish", "ical")


@dataclass(slots=True, eq=False)
class Token:
    text: str
    word: str
    """Lower case, for look-ups."""
    start: int
    end: int
    glued: bool = False
    """No space stands before it."""
    proper: bool = False
    """Capitalised where only a name would be."""
    date: DatePhrase | None = None
    paused: bool = False
    """An emoji stands before it, as a full stop might."""

    @property
    def is_word(self) -> bool:
        return any(map(str.isalnum, self.word))

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.word))


Tokens = Sequence[Token]


def sentences(text: str) -> Iterator[list[Token]]:
    """Recalled memories, code blocks, headings and quoted replies are not speech: no tokens."""
    speech = _NOT_SPEECH.sub(lambda found: "\n" * len(found[0]), text.replace("**", "  "))
    sentence: list[Token] = []
    paused = False
    for piece in _PIECE.finditer(speech):
        follows_picture, paused = paused, piece.lastgroup == "smiley" or _is_picture(piece[0][-1])
        if piece.lastgroup == "smiley":
            continue
        glued = piece.start() > 0 and not speech[piece.start() - 1].isspace()
        if piece.lastgroup == "chunk":
            stop = stop_of(speech, *piece.span()) if piece[0][-1] == "." else "ends"
            tokens = _split(piece[0], piece.start(), glued, stop)
            for first in tokens[:1]:
                first.paused = follows_picture
            sentence += tokens
        elif piece[0] != "\n":
            sentence.append(Token(piece[0], piece[0].lower(), *piece.span(), glued))
        if not sentence:
            continue
        last = sentence[-1].word
        stopped = not last.strip(".!?") and last.count(".") < 2
        if piece.lastgroup == "stop" or stopped or len(sentence) >= MAX_SENTENCE_TOKENS:
            yield _mark_names(sentence)
            sentence = []
    if sentence:
        yield _mark_names(sentence)


def spell(tokens: Tokens) -> str:
    """The tokens as they were written."""
    return "".join(t.text if t.glued else " " + t.text for t in tokens).strip()


def words(tokens: Tokens) -> list[str]:
    return [token.word for token in tokens]


def implied(text: str, beside: Token, *, proper: bool = False) -> Token:
    """A word that the speaker left out."""
    return Token(text, text.lower(), beside.start, beside.start, proper=proper)


def _is_picture(character: str) -> bool:
    """Emoji have blocks of their own. Other symbols, such as ℃, ㎡ and ™, are part of the text."""
    return character > "\u2000" and any(first <= character <= last for first, last in _PICTURES)


def _split(chunk: str, start: int, glued: bool, stop: Stop) -> list[Token]:
    """Only outer punctuation comes off, so C++, db-07 and a@b.org stay whole."""
    give_way()
    end = len(chunk)
    if stop != "ends":
        word = _spell_out(chunk[:-1] if stop == "is silent" else chunk, start, glued)
        full_stop = Token("", ".", start + end, start + end, glued=True)
        return [*word, full_stop] if stop == "does both" else word
    while end and (chunk[end - 1] in ".,!?;:" or _is_picture(chunk[end - 1])):
        end -= 1
    tokens = _spell_out(chunk[:end], start, glued) if end else []
    if marks := "".join(c for c in chunk[end:] if not _is_picture(c)):
        tokens.append(Token(marks, marks, start + end, start + len(chunk), glued=True))
    return tokens


def _spell_out(text: str, start: int, glued: bool) -> list[Token]:
    word, end = text.lower().replace("’", "'"), start + len(text)
    if word.isalpha():
        word = _DRAWN_OUT.sub(r"\1", word)
    if word in _SHORTHAND:
        return [Token(part, part.lower(), start, end) for part in _SHORTHAND[word]]
    found = _CONTRACTION.fullmatch(word) if "'" in word and len(word) < 60 else None
    if not found:
        return [Token(text, word, start, end, glued)]
    stem, ending = found.groups()
    cut = end - len(ending)
    written = text[: -len(ending)]
    if ending == "n't" and stem in _STEMS:
        written = stem = _STEMS[stem]
    full = "is" if stem in ("mine", "ours", "yours") else _SPELT_OUT.get(ending, ending)
    return [Token(written, stem, start, cut, glued), Token(full, full, cut, end, full == "'s")]


def _mark_names(sentence: list[Token]) -> list[Token]:
    shouted = sum(token.text.isupper() for token in sentence) > max(2, len(sentence) / 2)
    for before, token in pairwise(sentence):
        capital = any(map(str.isupper, token.text[:2])) or token.text.startswith(('"', "“", "`"))
        opens = before.word in (":", "-", "—", "...", "…", "]")
        token.proper = capital and not shouted and not opens and token.word != "i"
        if token.proper and token.text == "A":
            token.word = "A"  # The label in "team A" must not be looked up as an article.
    for index in reversed(range(len(sentence) - 1)):
        its, then = sentence[index : index + 2]
        if its.word == "its" and (then.word in _AFTER_IT_IS or then.has_digit or then.proper):
            sentence[index : index + 1] = [Token(w, w, its.start, its.end) for w in ("it", "is")]
        elif its.word in _DAYS and words(sentence[index + 1 : index + 3]) in _A_DAY_IS:
            sentence[index + 1] = implied("is", then)
    return _with_genitives(sentence)


def _with_genitives(sentence: list[Token]) -> list[Token]:
    """The apostrophe of "James' desk" is an 's, unless it closes a quotation."""
    for index in reversed(range(len(sentence) - 1)):
        owner, then = sentence[index : index + 2]
        if owner.word.endswith("s'") and then.is_word and then.word not in _NOT_OWNED:
            if any(token.text[:1] in ("'", "‘") and token.word != "'s" for token in sentence):
                break
            mark = Token(owner.text[-1], "'s", owner.end - 1, owner.end, glued=True)
            owner.text, owner.word, owner.end = owner.text[:-1], owner.word[:-1], mark.start
            sentence.insert(index + 1, mark)
    return sentence


def dates_of(tokens: Tokens) -> list[DatePhrase]:
    return list({id(token.date): token.date for token in tokens if token.date}.values())


def span_of(tokens: Tokens) -> tuple[int, int]:
    return min(token.start for token in tokens), max(token.end for token in tokens)


def phrase_at(tokens: Tokens, index: int, phrases: frozenset[str], longest: int = 4) -> int:
    """How many tokens the longest listed phrase that starts at `index` has, or 0."""
    found, phrase = 0, ""
    for size, token in enumerate(tokens[index : index + longest], 1):
        phrase = f"{phrase} {token.word}" if phrase else token.word
        if phrase in phrases:
            found = size
    return found


def mentions(tokens: Tokens, phrases: frozenset[str]) -> bool:
    return any(not t.proper and phrase_at(tokens, i, phrases) for i, t in enumerate(tokens))


def is_number(token: Token) -> bool:
    """A quantity such as 12, 20mg, $5 or three, but no identifier such as db-07."""
    return token.word.lstrip("$€£¥#~+-v")[:1].isdigit() or token.word in NUMBER_WORDS


def describes(token: Token) -> bool:
    """Whether a word says what something is like, rather than which one it is."""
    word = token.word
    if token.proper or token.has_digit:
        return False
    return word in DESCRIPTIONS or (len(word) > 5 and word.endswith(_DESCRIPTIVE_ENDINGS))
