"""Speech to text by Whisper, on the ONNX runtime that search already needs."""

import importlib
import os
from collections.abc import Callable
from functools import cache
from typing import Any

from ...runtime.errors import Unavailable
from ...runtime.extras import needing_extra
from .hub import CONFIG, Finder, ModelSource, brief
from .transformer import ON_THE_CPU, Floats, session_options

REPOSITORY = "Xenova/whisper-tiny"
REVISION = "5332fcc35e32a33b86612b9a57a89be7906102b1"
RATE = 16_000
WINDOW = 30 * RATE

Transcriber = Callable[[Floats], str]
"""Takes up to `WINDOW` samples."""

_ROLE = "speech model"
# The quantised files are smaller, and mishear far more.
_FILES = (
    CONFIG,
    "vocab.json",
    "added_tokens.json",
    "onnx/encoder_model.onnx",
    "onnx/decoder_model_merged.onnx",
)


@cache
def transcriber(model: str | None) -> Transcriber:
    """`model` is a folder, or a repository on the Hugging Face hub with the default's layout."""
    name = model or REPOSITORY
    options = session_options(threads=max(1, min(4, (os.cpu_count() or 1) // 2)))
    with needing_extra("audio"):
        asr: Any = importlib.import_module("onnx_asr")
    if not os.path.isdir(folder := os.path.expanduser(name)):  # noqa: PTH111, PTH112
        source = ModelSource(name, REVISION if name == REPOSITORY else "main", _FILES)
        folder = Finder(source, _ROLE).find().folder
    try:
        loaded = asr.load_model("whisper", folder, sess_options=options, providers=[ON_THE_CPU])
    except Exception as error:  # The runtime's errors share no narrower base.
        raise Unavailable(f"Cannot load the {_ROLE} {name} ({brief(error)}).") from error
    return loaded.recognize
