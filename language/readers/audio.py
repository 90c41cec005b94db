"""Speech in audio and video files, half a minute at a time."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import av
import numpy as np

from ..english.sentences import sentences_of
from ..models.transformer import Floats
from ..models.whisper import RATE, WINDOW, Transcriber, transcriber
from .blocks import BadFile, Block, NeedsRecognition, ParsedFile, ReadOptions, iso_date
from .characters import one_line
from .subtitles import sentences

MAX_HOURS = 6

_av: Any = av
# Other formats, such as playlists, would let a file name further files to open.
_FORMATS = "wav,mp3,aac,flac,ogg,aiff,mov,mp4,m4a,matroska,webm,amr"
_SILENCE = 1e-3
_MISSING_S = 2


def read_audio(data: bytes, options: ReadOptions) -> ParsedFile:
    _check_wave_length(data)
    _check_last_ogg_page(data)
    with _av.open(io.BytesIO(data), options={"format_whitelist": _FORMATS}) as container:
        if not container.streams.audio:
            raise BadFile("it has no sound")
        if (container.duration or 0) / _av.time_base > MAX_HOURS * 3600:
            raise _too_long()
        if not options.recognise:
            raise NeedsRecognition
        tags = {name.lower(): value for name, value in container.metadata.items()}
        cues = list(_cues(_samples(container), transcriber(options.whisper_model)))
    title = one_line(tags.get("title", "")) or None
    return ParsedFile(list(sentences(cues)), title, iso_date(tags.get("creation_time")))


def _check_wave_length(data: bytes) -> None:
    """A recorder that streams leaves the length at zero or near its maximum."""
    declared = int.from_bytes(data[4:8], "little")
    if data.startswith(b"RIFF") and len(data) + _MISSING_S * RATE < declared < 0x7FFF0000:
        raise BadFile(f"it is truncated ({len(data):,} of {declared + 8:,} bytes are there)")


def _check_last_ogg_page(data: bytes) -> None:
    """A page has 27 bytes of header, the last of which counts the lengths that follow."""
    if data.startswith(b"OggS"):
        page = data[data.rfind(b"OggS\0") :]
        if len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
            raise BadFile("it is truncated (its last page is not whole)")


def _samples(container: Any) -> Iterator[Floats]:
    resampler = _av.AudioResampler("flt", "mono", RATE)
    for frame in container.decode(audio=0):
        yield from (each.to_ndarray()[0] for each in resampler.resample(frame))
    yield from (each.to_ndarray()[0] for each in resampler.resample(None))


def _cues(pieces: Iterator[Floats], transcribe: Transcriber) -> Iterator[Block]:
    held: Floats = np.zeros(0, np.float32)
    start = 0
    while True:
        parts, size = [held], len(held)
        while size <= WINDOW and (piece := next(pieces, None)) is not None:
            parts.append(piece)
            size += len(piece)
        held = np.concatenate(parts)
        if size < RATE // 10:
            return
        if start > MAX_HOURS * 3600 * RATE:
            raise _too_long()
        # Words would be dated to the start of a silence, or be made up in it.
        is_loud = np.abs(held) > _SILENCE
        end = int(is_loud.argmax()) - RATE // 2 if is_loud.any() else size
        if end < RATE // 10:
            end = size if size <= WINDOW else _quietest(held)
            if is_loud[:end].any():
                length = end - int(is_loud[:end][::-1].argmax())
                yield from _timed(one_line(transcribe(held[:end])), start, length)
        held, start = held[end:], start + end


def _timed(text: str, start: int, length: int) -> Iterator[Block]:
    """Whisper gives no times, so a sentence's place in the text stands for its place in the sound.
    One that only repeats the last is the model in a loop."""
    for words, spans in groupby(sentences_of(text), lambda span: text[slice(*span)]):
        yield Block(words, second=(start + length * next(spans)[0] // len(text)) // RATE)


def _quietest(samples: Floats) -> int:
    """Where, in the last third of a window, a cut is least likely to split a word."""
    step, first = RATE // 5, WINDOW * 2 // 3
    loudness = np.abs(samples[first:WINDOW]).reshape(-1, step).mean(axis=1)
    return first + int(loudness.argmin()) * step + step // 2


def _too_long() -> BadFile:
    return BadFile(f"it is over {MAX_HOURS} hours long. Split it")
