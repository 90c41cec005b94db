"""The parts of a message that are not the speaker's own life: pasted, quoted, dreamt or made up.

A sentence that brings such words in is a lead. The classifier knows leads in general, and the
patterns here know the plainest ones. Punctuation and paragraphs say how far a lead reaches.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ..english.sentences import sentences_of
from ..english.words import any_of, pattern
from .acts import acts_of

Span = tuple[int, int]

_CERTAIN, _SURE, _LIKELY, _POSSIBLE = 0.9, 0.7, 0.3, 0.1
"""How probable a lead must be: alone, pointing at a text, set off from one, and as a heading."""
_LONGEST_LEAD, _LONGEST_HEADING, _QUOTED_WORDS = 300, 100, 4


_I = r"""i im ive we my our yo soy estoy vivo tengo trabajo mis? somos ich mein\w* wir je j mon ma
    nous eu sou moro tenho meu minha io sono abito ho mio mia ik mijn я меня мо[йяи] мы"""
_FIRST_PERSON = pattern(any_of(_I), "[我私僕]", r"저는|나는")
_THIS = "this these above below following esto eso ça ceci isso questo dette это"
_PAPER = "letter e-?mail message bio profile post review draft cv resume speech"
_TEXT = rf"""{_PAPER} text sentences? para(?:graph)?s? lines? grammar spelling essay story poem
    lyrics verse chorus chapter scene ending reply respond response answer i_say tl.dr out_of_\d+"""
_POINTS_AT = pattern(any_of(_THIS) + r"(?! (?:is|\w*day|\w+ing|week|month|year)\b)")
_NAMES_TEXT = pattern(any_of(_TEXT), r"^\W*[a-z]+\.? #?\d+\b")
_POINTS = pattern(any_of(f"{_THIS} that it das"), r"\?$")
_OWN_TEXT = pattern(r"\bmy (?:own |new |cover |dating )?" + any_of(_PAPER), "(?:mail|letter) to my")
_ABOUT_ME = pattern(
    any_of("about_me i_wrote remember details context idea normal long_story hey hi hello")
)
_TO_WORK_ON = pattern(
    any_of(
        r"""proofread translate rewrite rephrase paraphrase reword summari[sz]e critique polish
        fix correct(?=_) edit(?=_) shorten improve tidy make(?=_this_(?:sound|more|less|\w+er\b))"""
    )
    + r"(?: \S+){0,3}? "
    + any_of(f"{_THIS} {_TEXT} that it"),
    any_of(
        r"""how_(?:do|would)_(?:you|i)_say is_this_(?:a_scam|spam|legit) traduce(?:me)? tradu[zi]s?
        traduci übersetze? corr[ií][gj][ae](?:me|z)? correggi korrigiere? переведи исправь"""
    ),
    r"翻译|翻訳|번역|^\W*translate\b",
)
_GHOSTED = pattern(
    any_of("write draft compose") + r"(?: \S+){1,6}? (?:as|on behalf of|in the voice of) ",
    any_of("bio cv resume profile cover_letter statement essay")
    + r" for (?:my|our|an?|her|his|their) (?!new|job)",
    any_of("write invent make_up") + r"(?: \S+){0,3}? " + any_of("story poem song fake fictional"),
)
_SHOWN = pattern(
    r"(?<!\bi )(?<!\bwe )(?<!\byou )"
    + any_of("sent wrote posted forwarded texted emailed")
    + r"(?: me| us)? (?:this|the following)\b",
    any_of("text message e-?mail dm reply letter note review post voicemail") + r" from (?!me\b)",
    r"^\W*(?:fwd?|forwarded)\b",
)
_SAYS = pattern(
    r"(?<!\bi )(?<!\bwe )(?<!\byou )(?<!\bthat )(?<!\bbeing )"
    + any_of(
        r"""said says wrote writes replied replies texted messaged asked asks announced posted reads
        t(?:old|ells) dijo dice escribió schreibt schrieb sagte? écrit dit disse escreveu scrive"""
    )
    + r"(?: me| us)?\W*$"
)
_DREAM = pattern(
    any_of(
        r"""dreamt(?!_of|_about_\w+ing) dreamed_(?:that|i|we|my) in_(?:my|the)_dream(?=,|_i|_we)
        a_(?:\w+_)?(?:dream|nightmare)_(?:that|where|in_which|last_night)
        soñé sonhei geträumt träumte rêvé sognato приснилось"""
    ),
    r"梦见|梦到|夢を見",
)
_WISH = pattern(
    any_of(
        r"""i_wish_(?:i|we|my) if_only ojalá_\w+ si_(?:me_|yo_)?\w+(?:ara|iera) se_eu_\w+sse
        si_j.\w+ais ich_wünschte wenn_ich_(?:\w+_){1,6}(?:hätte|wäre|würde) если_бы
        in_(?:another|my_next)_life in_(?:a_parallel|an_alternate)_(?:universe|world|timeline)"""
    )
)
_FRAME = pattern(
    r"\W*(?:(?:in|dans|en|according to) (?!\d|\w+,)|(?:i )?(?:told|convinced) .*\bi\b)"
)
_GAME = pattern(
    r"^\W*(?:\w+,? )?(?:let'?s )?(?:pretend|role-? ?play)\b",
    r"^\W*(?:(?:imagine|picture|suppose) (?:this|the following)|let'?s imagine"
    r"|hypothetically(?: speaking)?|(?:a )?thought experiment)\W*$",
)
_IN_EARNEST = pattern(
    r"\W*"
    + any_of(
        r"""actually anyway seriously in_reality in_real_life irl btw by_the_way unrelated
        (?:oh_)?(?:and_)?also oh_and fyi as_for_me for_context (?:then_|and_then_)?(?:i_)?woke
        separately por_cierto übrigens au_fait"""
    )
)
_TURN = pattern(r"[,;] (?:but|pero|aber|mais|mas|anyway)\b", r"\b(?:but|and) (?:then )?i woke\b")
_MARKUP = re.compile(
    r"^[ \t]{0,8}>[^\n]*"
    r"|^[ \t-]{0,20}(?:(?:begin )?forwarded message|original message"
    r"|from: [^\n]*\n(?:sent|date|to|subject):"
    r"|on [^\n]{5,120} wrote:[ \t]*\n(?!\s*>))(?s:.*)",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTE = re.compile(
    r'"[^"]{1,4000}"|“[^“”]{1,4000}”|„[^„“”]{1,4000}[“”]|«[^«»]{1,4000}»|「[^「」]{1,4000}」'
    r"|(?<!\S)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){12,1000}['’](?!\w)"
)
_NAMING = pattern(r"\b(?:is|are|was|called|named|titled|to)[ :]+$")
_COLON = re.compile(r":(?=\s|$)|：")
_PARAGRAPH = re.compile(r"\n[ \t]*\n")


class _Sentence(NamedTuple):
    start: int
    end: int
    text: str
    paragraph: int


def borrowed_spans(text: str) -> list[Span]:
    """In order, and not overlapping. The words that bring a text in are the speaker's own."""
    spans = [found.span() for found in _MARKUP.finditer(text)]
    spans += _quotations(blanked(text, spans))
    spans += _led(blanked(text, spans), sorted(spans))
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def blanked(text: str, spans: list[Span]) -> str:
    """With line breaks in place of the spans, so that offsets hold and no sentence bridges one."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "\n".ljust(end - start)
    return "".join(characters)


def _quotations(text: str) -> Iterator[Span]:
    """Quoted sentences. A title or a value in quotation marks is part of the speaker's own."""
    for found in _QUOTE.finditer(text):
        quoted, start = found[0][1:-1], found.start()
        words = quoted.split()
        lead = text[max(0, start - _LONGEST_LEAD) : start].rstrip().rpartition("\n")[2]
        is_title = sum(word[0].isupper() for word in words) > 0.6 * len(words) > 1
        if is_title or not (len(words) > 2 or (len(quoted) > 5 and not quoted.isascii())):
            continue
        personal = _FIRST_PERSON.search(quoted)
        opens = personal and personal.start() < 25 and len(words) >= _QUOTED_WORDS
        if opens and not _NAMING.search(f"{lead[-20:]} "):
            yield found.span()
        elif personal or len(words) > 2 * _QUOTED_WORDS:
            tail = text[found.end() : found.end() + _LONGEST_LEAD].partition("\n")[0]
            if any(_is_lead(each, _LIKELY) or _SAYS.search(each) for each in (lead, tail)):
                yield found.span()


def _is_lead(words: str, least: float) -> bool:
    if len(words) > _LONGEST_LEAD or not words.strip() or _OWN_TEXT.search(words):
        return False
    acts = acts_of(words)
    if acts.borrowed >= least or _GHOSTED.search(words):
        return True
    is_own_news = acts.news >= _SURE and (least > _LIKELY or _FIRST_PERSON.match(words))
    return not is_own_news and bool(_TO_WORK_ON.search(words) or _SHOWN.search(words))


def _led(text: str, marked: list[Span]) -> Iterator[Span]:
    """What each lead brings in, unless that is a marked span beside it."""
    breaks = [found.start() for found in _PARAGRAPH.finditer(text)]
    sentences = [
        _Sentence(start, end, text[start:end], bisect_right(breaks, start))
        for start, end in sentences_of(text)
    ]
    followers = {bisect_right(sentences, start, key=lambda s: s.start) for start, _ in marked}
    heading = _heading(text, sentences)
    free = index = 0  # The sentences from `free` on are not yet accounted for.
    while index < len(sentences):
        sentence, after, span = sentences[index], index + 1, None
        if unreal := _DREAM.search(sentence.text) or _WISH.search(sentence.text):
            start = max(sentence.text.rfind(mark, 0, unreal.start()) for mark in ",;") + 1
            turn = _TURN.search(sentence.text, start)
            if unreal.re is _DREAM and not turn:
                after = _reach(sentences, index, inline=True)
            end = sentence.start + turn.start() if turn else sentences[after - 1].end
            span = sentence.start + start, end
        elif (start := _start_within(sentence.text)) is not None:
            after = _reach(sentences, index, inline=True)
            span = sentence.start + start, sentences[after - 1].end
        elif followers.isdisjoint((index, index + 1)) and (
            index == heading or (index > heading and _brings_in(sentences, index))
        ):
            after = _reach(sentences, index, inline=False)
            if any(map(_tells, sentences[index + 1 : after])):
                span = sentences[index + 1].start, sentences[after - 1].end
            else:
                span = _looking_back(sentences[free:index], sentence)
            free = after
        framed = _FRAME.match(sentence.text) and _FIRST_PERSON.search(sentence.text)
        if framed and acts_of(sentence.text).borrowed >= _LIKELY and not (unreal or start):
            yield sentence.start, sentence.end  # "In the game I am a farmer."
        if span:
            yield span
            free = after
        index = after


def _heading(text: str, sentences: list[_Sentence]) -> int:
    """The last sentence of a short first line that names a text or points at one, or else -1."""
    line, _, rest = text.partition("\n")
    if len(line) > _LONGEST_HEADING or not _FIRST_PERSON.search(rest):
        return -1
    acts, personal = acts_of(line), _FIRST_PERSON.search(line)
    points = _NAMES_TEXT.search(line) or (_POINTS_AT.search(line) and not personal)
    is_own = _OWN_TEXT.search(line) or _ABOUT_ME.search(line) or (personal and acts.news > 0.5)
    if is_own or acts.news > _CERTAIN or not (points or acts.borrowed >= _POSSIBLE):
        return -1
    return sum(each.end <= len(line) for each in sentences) - 1


def _start_within(sentence: str) -> int | None:
    """Where borrowed words begin, in a sentence that holds both them and their lead."""
    if _GAME.search(sentence):
        return 0
    for mark in (_COLON.search(sentence), re.search(",", sentence[:60])):
        if mark and (rest := sentence[mark.end() :].strip()):
            lead, personal = sentence[: mark.start()], _FIRST_PERSON.search(rest)
            if _SHOWN.search(lead) and rest.lower().startswith(("my ", "our ")):
                continue  # "A letter from the bank: my rate goes up" is the speaker's summary.
            reported = _SAYS.search(lead) and personal and personal.start() < 12
            if reported or (mark[0] != "," and _is_lead(lead, _LIKELY if personal else _SURE)):
                return mark.end()
    quoted, _, tag = sentence.rpartition(", ")
    tagged = len(tag.split()) == 2 and (_SAYS.search(tag) or _SAYS.search(tag.split()[0]))
    is_quoted = tagged and _FIRST_PERSON.match(quoted) and not _FIRST_PERSON.search(tag[4:])
    return 0 if is_quoted else None


def _brings_in(sentences: list[_Sentence], index: int) -> bool:
    sentence = sentences[index]
    around = sentences[max(index - 1, 0) : index + 2]
    set_off = sentence.text.endswith((":", "：")) or around[0].paragraph != around[-1].paragraph
    if sentence.text.endswith(":") and _SAYS.search(sentence.text):
        return True
    if set_off or _POINTS.search(sentence.text):
        return _is_lead(sentence.text, _LIKELY if set_off else _SURE)
    if _FIRST_PERSON.match(sentence.text):  # "I got a letter from the bank" is news of one's own.
        return acts_of(sentence.text).borrowed >= _CERTAIN
    return _is_lead(sentence.text, _CERTAIN)


def _reach(sentences: list[_Sentence], lead: int, *, inline: bool) -> int:
    """The first sentence after the lead in which the speaker is back.

    A text that starts in the lead's paragraph ends with it. One that is set off runs on, up to a
    last paragraph that asks or comments.
    """
    home, last = sentences[lead].paragraph, sentences[-1].paragraph
    if not inline and lead + 1 < len(sentences):
        inline = sentences[lead + 1].paragraph == home
    for index in range(lead + 1, len(sentences)):
        sentence = sentences[index]
        opens = sentence.paragraph != sentences[index - 1].paragraph
        if inline and opens:
            return index
        if (inline or (opens and index > lead + 1)) and _IN_EARNEST.match(sentence.text):
            return index
        if opens and index > lead + 1 and sentence.paragraph == last:
            closing = (acts_of(each.text) for each in sentences[index:])
            if sentence.text[0] == "(" or any(a.request + a.borrowed > 0.5 for a in closing):
                return index
    return len(sentences)


def _tells(sentence: _Sentence) -> bool:
    """Whether somebody speaks of themselves in it, or it has other news."""
    acts = acts_of(sentence.text)
    if sentence.text.endswith("?") or acts.request + acts.borrowed > _SURE:
        return False
    return acts.news > 0.5 or bool(_FIRST_PERSON.search(sentence.text))


def _looking_back(before: list[_Sentence], lead: _Sentence) -> Span | None:
    """A lead with nothing after it speaks of what came before ("Translate that into Dutch"), or
    is itself the story ("My character is a farmer")."""
    told = next(filter(_tells, before), None)
    if told and (before[-1].paragraph != lead.paragraph or _POINTS.search(lead.text)):
        return told.start, before[-1].end
    is_story = _FIRST_PERSON.search(lead.text) and acts_of(lead.text).borrowed >= _CERTAIN
    return (lead.start, lead.end) if is_story else None
