"""Trains the local reader from a published encoder, and writes its weights into the package.

    python training/train.py [--memora FILE...] [--epochs N] [--base NAME] [--into FOLDER]

It uses a GPU if there is one. A tenth of the stories is left out, and scored at the end.
"""

import argparse
import os
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import memora
import stories
import torch
from losses import Batch, assess, batch_of
from model import Reader
from safetensors.torch import load_file
from stories import Line
from teacher import Teacher
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from hitherto.language.local.inputs import Vocabulary
from hitherto.language.local.labels import LINKS

BASE = "sentence-transformers/all-MiniLM-L6-v2"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_IDLE_ACTS = ("passing", "chatter", "request")
_WARM_UP, _HEADS_RATE = 100, 1.5e-3

Stories = list[list[Line]]


class Lessons(IterableDataset):
    """Batches for ever. Each holds whole stories, so that a claim is encoded once."""

    def __init__(self, teacher: Teacher, told: Stories, idle: Stories, size: int) -> None:
        self.teacher, self.told, self.idle, self.size = teacher, told, idle, size

    def __iter__(self) -> Iterator[Batch]:
        chance = random.Random(getattr(get_worker_info(), "id", 0))
        while True:
            for group in groups(chance.sample(self.told, len(self.told)), self.size):
                group += chance.sample(self.idle, self.size // 8)
                yield batch_of([*self.teacher.examples(group, chance.getrandbits(32))], chance)


def groups(told: Stories, turns: int) -> Iterator[Stories]:
    group: Stories = []
    for story in told:
        group.append(story)
        if sum(map(len, group)) >= turns and len(group) > 1:
            yield group
            group = []


def idle_sentences() -> Iterator[list[Line]]:
    for path in sorted(Path(__file__).parent.parent.glob("bench/sentences/*.tsv")):
        rows = (row.split("\t") for row in path.read_text(encoding="utf-8").splitlines())
        yield from ([Line("user", None, text, [])] for act, text in rows if act in _IDLE_ACTS)


def fit(reader: Reader, batches: DataLoader, steps: int, rate: float) -> None:
    encoder = reader.encoder
    parts = [{"params": [encoder.positions, *encoder.norm.parameters()], "lr": rate / 3}]
    for height, layer in enumerate(encoder.layers, 1):  # Lower layers change less.
        share = 0.4 + 0.6 * height / len(encoder.layers)
        parts.append({"params": [*layer.parameters()], "lr": rate * share})
    published = {each for part in parts for each in part["params"]}
    heads = [each for each in reader.parameters() if each not in published]
    parts.append({"params": heads, "lr": _HEADS_RATE})
    optimiser = torch.optim.AdamW(parts, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP, 1, left(step, steps) / 0.8)
    )
    reader.train()
    began, sums = time.monotonic(), defaultdict(float)
    for step, batch in enumerate(batches, 1):
        losses = {name: each.nan_to_num() for name, each in _assessed(reader, batch)[0].items()}
        sum(losses.values()).backward()
        torch.nn.utils.clip_grad_norm_(reader.parameters(), 2)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        for name, each in losses.items():
            sums[name] += each.detach() / 100
        if step % 100 == 0:
            means = (f"{name} {sums.pop(name):.3f}" for name in losses)
            print(f"Step {step} of {steps}, {time.monotonic() - began:.0f} s:", *means, flush=True)
        if left(step, steps) <= 0:
            return


def left(step: int, steps: int) -> float:
    return 1 - step / steps


@torch.no_grad()
def score(reader: Reader, teacher: Teacher, told: Stories) -> None:
    reader.eval()
    parts = defaultdict(list)
    for group in groups(told, 32):
        batch = batch_of([*teacher.examples(group, 0)], random.Random(0))
        for name, each in _assessed(reader, batch)[1].items():
            parts[name].append(each)
    facts = {name: torch.cat(each) for name, each in parts.items()}
    both = facts["found"] & facts["inside"]
    shares = {name: each for name, each in facts.items() if name.startswith("right")}
    shares |= {"words rightly found": both[facts["found"]], "words found": both[facts["inside"]]}
    shares["linked claims among the first 8"] = facts["rank"] < 8
    print(*(f"{name}: {each.float().mean():.3f}" for name, each in shares.items()), sep=", ")
    closing = facts["link"].new_tensor([LINKS.index("replaces"), LINKS.index("ends")])
    is_closed = torch.isin(facts["link"], closing)
    for opinion in ("first", "second", "both"):
        right = is_closed[facts[opinion][:, closing].sum(1).argsort(descending=True)].cumsum(0)
        precision = right / torch.arange(1, len(right) + 1, device=right.device)
        found = (right * (precision >= least) / is_closed.sum() for least in (0.98, 0.95, 0.8))
        print(
            f"Closures found at 98, 95 and 80% precision, {opinion}:",
            *(f"{a.max():.3f}" for a in found),
        )


def _assessed(reader: Reader, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    with torch.autocast(DEVICE, torch.bfloat16):
        return assess(reader, {name: each.to(DEVICE) for name, each in batch.items()})


def base_file(base: str, name: str) -> Path:
    if Path(base).is_dir():
        return Path(base, name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(base, name))


def trained(given: argparse.Namespace, stores: Stories, idle: Stories) -> Reader:
    torch.manual_seed(0)
    vocabulary = Vocabulary(base_file(given.base, "tokenizer.json"))
    reader = Reader(load_file(base_file(given.base, "model.safetensors")), given.dropout).to(DEVICE)
    told, left_out = stories.split()
    teacher = Teacher(told, vocabulary, varies=True)
    lessons = Lessons(teacher, told + stores, [*idle_sentences(), *idle], given.batch)
    steps = round(given.epochs * len([*groups(lessons.told, given.batch)]))
    fit(reader, DataLoader(lessons, None, num_workers=given.workers), steps, given.rate)
    score(reader, Teacher(left_out, vocabulary, varies=False), left_out)
    return reader


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memora", type=Path, nargs="+", default=[])
    parser.add_argument("--epochs", type=float, default=14)
    parser.add_argument("--batch", type=int, default=128, help="turns")
    parser.add_argument("--rate", type=float, default=5e-4)
    parser.add_argument("--dropout", type=float, default=0.1)
    parser.add_argument("--base", default=BASE, help="a repository or a folder")
    parser.add_argument("--workers", type=int, default=(os.cpu_count() or 1) // 3)
    parser.add_argument("--into", type=Path, help="by default, the package")
    return parser.parse_args()


def main() -> None:
    from export import export

    given = options()
    stores = [story for path in given.memora for story in memora.stores(path)]
    idle = [story for path in given.memora for story in memora.idle_turns(path)]
    export(trained(given, stores, idle), base_file(given.base, "tokenizer.json"), given.into)


if __name__ == "__main__":
    main()
