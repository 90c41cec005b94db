"""Trains the local reader's network from a published encoder, and writes it into the package.

    python training/train.py [--memora FILE...] [--epochs N] [--base NAME] [--into FOLDER]

It uses a GPU if there is one. A tenth of the stories is left out and scored.
"""

import argparse
import json
import os
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import stories
import torch
from losses import Batch, assess, batch_of
from model import Reader
from safetensors.torch import load_file, save_file
from stories import Line
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from examples import Example, Teacher
from hitherto.language.local.inputs import Vocabulary
from hitherto.language.local.labels import LINKS

BASE = "sentence-transformers/all-MiniLM-L6-v2"
BATCH, IDLE = int(os.environ.get("B", 26)), 3
"""A batch has at least so many turns of stories, and so many idle turns from elsewhere."""
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_IDLE_ACTS = ("passing", "chatter", "request")


class Lessons(IterableDataset):
    """Batches for ever. Each holds whole stories, so that a claim is encoded once."""

    def __init__(self, vocabulary: Vocabulary, idle: list[list[Line]]) -> None:
        self.vocabulary, self.idle = vocabulary, idle

    def __iter__(self) -> Iterator[Batch]:
        chance = random.Random(getattr(get_worker_info(), "id", -1) + 2)
        while True:
            told = split()[0]
            print("Epoch of", sum(map(len, told)), "turns", flush=True)
            teacher = Teacher(told, self.vocabulary, varies=True)
            for group in groups(chance.sample(told, len(told))):
                group += chance.sample(self.idle, IDLE)
                yield batch_of([*teacher.examples(group, chance.getrandbits(32))], chance)


def groups(told: list[list[Line]]) -> Iterator[list[list[Line]]]:
    group: list[list[Line]] = []
    for story in told:
        group.append(story)
        if sum(map(len, group)) >= BATCH and len(group) > 1:
            yield group
            group = []


def idle_turns(memora: list[Path]) -> Iterator[list[Line]]:
    """Sentences that tell nothing, and the turns that Memora marks as sharing no memory."""
    for path in sorted(Path(__file__).parent.parent.glob("bench/sentences/*.tsv")):
        rows = (row.split("\t") for row in path.read_text(encoding="utf-8").splitlines())
        yield from ([Line("user", None, text, [])] for act, text in rows if act in _IDLE_ACTS)
    for path in memora:
        for session in json.loads(path.read_bytes())["sessions"]:
            for turn in session["conversation"] if not session["operation"] else ():
                if turn["speaker"] == "user_agent" and not turn["share_memory"]:
                    yield [Line("user", None, turn["message"], [])]


def fit(network: Reader, lessons: Lessons, steps: int, rate: float, workers: int) -> None:
    encoder = network.encoder
    groups = [{"params": [encoder.positions, *encoder.norm.parameters()], "lr": rate / 3}]
    for height, layer in enumerate(encoder.layers, 1):  # Lower layers change less.
        groups.append(
            {
                "params": [*layer.parameters()],
                "lr": rate * (0.4 + 0.6 * height / len(encoder.layers)),
            }
        )
    trained = {each for group in groups for each in group["params"]}
    groups.append({"params": [a for a in network.parameters() if a not in trained], "lr": 1.5e-3})
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    T, t0 = float(os.environ.get("T", 1e9)), time.monotonic()
    done = lambda step: max(step / steps, (time.monotonic() - t0) / T)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: max(0, min((step + 1) / 100, 1, (1 - done(step)) / 0.8))
    )
    network.train()
    sums = defaultdict(float)
    began, loader = time.monotonic(), DataLoader(lessons, None, num_workers=workers)
    for step, batch in zip(range(steps), loader, strict=False):
        losses = _assessed(network, batch)[0]
        loss = sum(each.nan_to_num() for each in losses.values())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if done(step) >= 1:
            print("stopped at", step, "of", steps)
            break
        for name, each in losses.items():
            sums[name] += each.detach().nan_to_num()
        if step % 150 == 149 or step == 19:
            print(
                f"Step {step}, {time.monotonic() - began:.0f} s:",
                *(f"{k} {v / 150:.3f}" for k, v in sums.items()),
                flush=True,
            )
            sums.clear()
            save_file(
                {name: each.half() for name, each in network.state_dict().items()},
                f"/tmp/last{os.getpid()}.st",
            )


@torch.no_grad()
def score(network: Reader, told: list[list[Line]], vocabulary: Vocabulary) -> dict[str, object]:
    network.eval()
    parts = defaultdict(list)
    teacher = Teacher(told, vocabulary, varies=False)
    for group in groups(told):
        batch = batch_of([*teacher.examples(group, 0)], random.Random(0))
        for name, each in _assessed(network, batch)[1].items():
            parts[name].append(each)
    facts = {name: torch.cat(each) for name, each in parts.items()}
    both = facts["found"] & facts["inside"]
    shares = {name: each for name, each in facts.items() if name.startswith("right")}
    shares |= {"words rightly found": both[facts["found"]], "words found": both[facts["inside"]]}
    shares |= {f"chosen among the first {n}": facts["rank"] < n for n in (3, 6)}
    closing = [LINKS.index("replaces"), LINKS.index("ends")]
    chance, is_closed = (
        facts["links"][:, closing].sum(1),
        torch.isin(facts["link"], facts["link"].new_tensor(closing)),
    )
    for least in (0.1, 0.5, 0.9, 0.97, 0.99):
        shares[f"closures right at {least}"] = is_closed[chance >= least]
        shares[f"closures found at {least}"] = chance[is_closed] >= least
    return {name: round(each.float().mean().item(), 3) for name, each in shares.items()}


def _assessed(network: Reader, batch: Batch):
    with torch.autocast(DEVICE, torch.bfloat16):
        return assess(
            network, {name: each.to(DEVICE, non_blocking=True) for name, each in batch.items()}
        )


def base_file(base: str, name: str) -> Path:
    if Path(base).is_dir():
        return Path(base, name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(base, name))


def split() -> tuple[list[list[Line]], list[list[Line]]]:
    """The stories to learn from, and those left out."""
    faults: list[str] = []
    paths = sorted(stories.FOLDER.glob("*.txt"))
    told = [story for path in paths for story in stories.read(path, faults)]
    is_out = [crc32(story[0].text.encode()) % 10 == 0 for story in told]
    return tuple(
        [s for s, out in zip(told, is_out, strict=True) if out == side] for side in (False, True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memora", type=Path, nargs="+", default=[])
    parser.add_argument("--epochs", type=float, default=12)
    parser.add_argument("--rate", type=float, default=3e-4)
    parser.add_argument("--dropout", type=float, default=0.1)
    parser.add_argument("--base", default=BASE, help="a repository or a folder")
    parser.add_argument("--workers", type=int, default=os.cpu_count() // 2)
    parser.add_argument("--into", type=Path)
    given = parser.parse_args()
    torch.manual_seed(0)
    vocabulary = Vocabulary(base_file(given.base, "tokenizer.json"))
    network = Reader(load_file(base_file(given.base, "model.safetensors")), given.dropout).to(
        DEVICE
    )
    told, left_out = split()
    lessons = Lessons(vocabulary, [*idle_turns(given.memora)])
    if resume := os.environ.get("FROM"):
        network.load_state_dict(load_file(resume))
    fit(network, lessons, int(given.epochs * len([*groups(told)])), given.rate, given.workers)
    save_file({name: each.half() for name, each in network.state_dict().items()}, given.into)
    print(json.dumps(score(network, left_out, vocabulary)))


if __name__ == "__main__":
    main()
