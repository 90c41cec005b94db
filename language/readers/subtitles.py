"""SubRip, WebVTT and SubStation subtitles."""

import html
import re
from collections.abc import Iterable, Iterator

from .blocks import BadFile, Block, ParsedFile
from .characters import one_line

_VOICE = re.compile(r"<v(?:\.[^\s>]*)? +([^>]+)>")
_SPOKEN_BY = re.compile("\1(.*?)\2")
_TIMING = re.compile(r"^ *(?:\d+:)?\d+:\d+[.,]\d+ *--> *(?:\d+:)?\d+:\d+[.,]\d+")
_CUE_TAG = re.compile(r"</?(?:[biuvcs]|font|lang|ruby|rt)\b[^>]*>|<[\d:.]+>")
_PAUSE_S = 5
_LONGEST_SENTENCE_CHARS = 300


def read_subtitles(text: str) -> ParsedFile:
    import pysubs2

    is_substation = text.lstrip().startswith("[")
    if is_substation:
        events = pysubs2.SSAFile.from_string(text)
    elif text.lstrip().startswith("WEBVTT"):
        events = pysubs2.SSAFile.from_string(_cues_only(text), "vtt", keep_unknown_html_tags=True)
    else:
        _check_timings(text)
        events = pysubs2.SSAFile.from_string(text, "srt", keep_unknown_html_tags=True)
    cues: list[Block] = []
    for event in events.get_text_events():
        voices = _SPOKEN_BY.split(html.unescape(_CUE_TAG.sub("", event.plaintext)))
        for speaker, words in zip([event.name, *voices[1::2]], voices[::2], strict=True):
            if words := one_line(words):
                cues.append(
                    Block(words, second=event.start // 1000, speaker=one_line(speaker) or None)
                )
    return ParsedFile(list(sentences(cues)))


def sentences(cues: Iterable[Block]) -> Iterator[Block]:
    """Joins cues until their sentence ends. Each keeps the time of its first."""
    held: Block | None = None
    last_second = 0
    for cue in cues:
        runs_on = (
            held is not None
            and held.speaker == cue.speaker
            and held.text[-1] not in ".!?…。"
            and len(held.text) < _LONGEST_SENTENCE_CHARS
            and (cue.second or 0) - last_second <= 2 * _PAUSE_S
        )
        if held and runs_on:
            held = held._replace(text=f"{held.text} {cue.text}")
        else:
            if held:
                yield held
            held = cue
        last_second = cue.second or 0
    if held:
        yield held


def _cues_only(text: str) -> str:
    """The library would take a cue's name, a note or a style for words of the cue before."""
    _check_timings(text)
    cues: list[str] = []
    for part in re.split(r"\n *\n", text):
        lines = part.split("\n")
        if starts := [number for number, line in enumerate(lines) if _TIMING.match(line)]:
            cues.append(_VOICE.sub("\1\\1\2", "\n".join(lines[starts[0] :])))
        elif cues and not part.lstrip().startswith(("NOTE", "STYLE", "REGION")):
            cues[-1] += f"\n{part}"
    return "".join(f"{number}\n{cue}\n\n" for number, cue in enumerate(cues, 1))


def _check_timings(text: str) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if re.match(r" *\d[\d:.,]* *-->", line) and not _TIMING.match(line):
            raise BadFile(f"line {number} has a broken timestamp; the file may be truncated")
