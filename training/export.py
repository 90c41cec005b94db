"""Writes a trained network as the files that the package runs, with weights of one byte."""

import inspect
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from model import Outline, Reader, Tags
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from hitherto.language.local.inputs import CLUES, FIRST_OWN
from hitherto.language.local.network import ENCODER, FOLDER, JUDGE, KEYS, VOCABULARY


@torch.no_grad()
def export(reader: Reader, vocabulary: Path, folder: Path | None) -> None:
    folder = folder or FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    encoder, judge = reader.cpu().eval().encoder, reader.judge
    keys = encoder.vectors(torch.arange(len(encoder.words))) @ encoder.keys
    np.save(folder / KEYS, keys.half().numpy())
    shutil.copyfile(vocabulary, folder / VOCABULARY)
    text = {"ids": torch.ones(1, 9).long(), "marks": torch.full((1, 9, 2), FIRST_OWN)}
    _, _, classes, pointers, _, gists, *outline = encoder(**text)
    values = classes[:, :3], pointers[:, :3], gists[:, :3]
    known = [each[:, None].repeat_interleave(2, 1) for each in outline]
    pairs = *values, *outline, *known, torch.ones(1, 2, CLUES), torch.ones(1, 2).long()
    names = list(inspect.signature(judge.forward).parameters)
    _write(judge, dict(zip(names, pairs, strict=True)), ["links"], folder / JUDGE)
    with TemporaryDirectory() as scratch:
        whole = Path(scratch, ENCODER)
        _write(encoder, text, ["links", *Tags._fields, *Outline._fields], whole)
        # With the full range, processors without VNNI overflow, and would read differently.
        options = {"per_channel": True, "reduce_range": True, "op_types_to_quantize": ["MatMul"]}
        quantize_dynamic(whole, folder / ENCODER, **options)


def _write(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    free = {name: list(range(1, each.ndim)) for name, each in inputs.items()}
    names = {"input_names": [*inputs], "output_names": outputs, "dynamic_axes": free}
    torch.onnx.export(module, (*inputs.values(),), path, opset_version=20, dynamo=False, **names)
