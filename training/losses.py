"""Examples as tensors, and how wrong the networks are about them."""

from random import Random

import numpy as np
import torch
from model import Mask, Reader
from teacher import IGNORED, SHOWN, Example
from torch import Tensor
from torch.nn import functional

from hitherto.language.local.inputs import CLUES, FIRST_OWN, FOCUS, Tokens
from hitherto.language.local.labels import CLASSES, LINKS, POINTERS

Batch = dict[str, Tensor]
_HIDDEN, _HIDDEN_SHARE = 103, 0.05
_ROWS, _NO_PAIR = 5, -100
"""The judge is asked about the whole passage, and about four of its values at most."""
_STALE = LINKS.index("replaces")
"""The links from here on put a claim out of date."""


def batch_of(examples: list[Example], chance: Random) -> Batch:
    memos = {id(memo): memo for example in examples for memo in example.known}
    places = {key: place for place, key in enumerate(memos)}
    made = _padded([each.tokens for each in examples], "")
    made |= _padded([each.tokens for each in memos.values()] or [examples[0].tokens], "known ")
    made["inside"] = np.zeros_like(made["ids"], np.float32)
    made["known"], made["names"] = np.zeros((2, len(examples), SHOWN), int)
    made["clues"] = np.zeros((len(examples), SHOWN, CLUES), np.float32)
    made["rows"] = np.zeros((len(examples), _ROWS), int)
    made["links"] = np.full((len(examples), _ROWS, SHOWN), _NO_PAIR)
    words = []
    for row, example in enumerate(examples):
        taken, asked = set(), []
        made["starts"][row] &= not example.is_guessed
        for value in sorted(example.values, key=lambda each: len(each.tokens)):
            if free := [token for token in value.tokens if token not in taken]:
                taken.update(free)
                made["inside"][row, free] = 1
                edges = [edge for pointer in value.pointers for edge in pointer]
                taught = [] if example.is_guessed else free
                words += [(row, token, len(free), *value.classes, *edges) for token in taught]
                asked.append((chance.choice(free), value.links))
        if count := len(example.known):
            made["known"][row, :count] = [places[id(memo)] for memo in example.known]
            made["names"][row, :count] = [memo.name for memo in example.known]
            made["clues"][row, :count] = example.clues
            whole = [min((a[1][k] for a in asked if a[1][k]), default=0) for k in range(count)]
            asked.sort(key=lambda each: not any(each[1]))
            for place, (token, links) in enumerate([(0, whole), *asked][:_ROWS]):
                made["rows"][row, place], made["links"][row, place, :count] = token, links
    made["words"] = np.array(words, int).reshape(-1, 3 + len(CLASSES) + 2 * len(POINTERS))
    return {name: torch.from_numpy(each) for name, each in made.items()}


def assess(reader: Reader, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The losses, and what a score needs."""
    encoder = reader.encoder
    ids, marks, mask = _inputs(reader, batch, "")
    states = encoder.states(ids, marks, mask)
    tags, outline = encoder.tags(states, mask), encoder.outline(ids, marks, states, mask)
    losses, facts = _of_tags(tags.inside, tags.classes, tags.pointers, batch)

    said = ids, marks
    ids, marks, mask = _inputs(reader, batch, "known ")
    outlines = encoder.outline(ids, marks, encoder.states(ids, marks, mask), mask)
    known, links = batch["known"], batch["links"]
    rows = torch.arange(len(known), device=known.device)[:, None], batch["rows"]
    values = tags.classes[rows], tags.pointers[rows], tags.gists[rows]
    claims = (each.index_select(0, known.flatten()).unflatten(0, known.shape) for each in outlines)
    logits = reader.judge(*values, *outline, *claims, batch["clues"], batch["names"]).float()
    is_pair = links != _NO_PAIR
    logits, right = logits[is_pair], links[is_pair]
    odds = logits[:, _STALE:].logsumexp(1) - logits[:, :_STALE].logsumexp(1)
    losses["links"] = 10 * functional.cross_entropy(logits, right)
    losses["stale"] = 10 * functional.binary_cross_entropy_with_logits(
        odds, 1.0 * (right >= _STALE)
    )

    # The pairs that the judge takes for likeliest get a second opinion, and so do the true ones.
    merits = odds.detach() + 2 * torch.randn_like(odds) * reader.training
    merits += 8 * (right > 0) * reader.training
    chosen = merits.topk(min(len(odds), 2 * len(known))).indices
    turns, places, claims = is_pair.nonzero()[chosen].T
    focused = said[1][turns]
    focused[torch.arange(len(turns)), batch["rows"][turns, places], 1] = FOCUS
    pair_ids = torch.cat([ids[known[turns, claims]], said[0][turns]], 1)
    pair_marks, pair_mask = torch.cat([marks[known[turns, claims]], focused], 1), Mask(pair_ids)
    states = encoder.states(pair_ids, pair_marks, pair_mask)
    second = encoder.second_opinion(pair_marks, states, pair_mask).float()
    losses["second"] = 3 * functional.cross_entropy(second, right[chosen], label_smoothing=0.01)
    both = logits.detach().index_copy(0, chosen, (logits[chosen] + second).detach() / 2)
    alone = logits.detach().index_copy(0, chosen, second.detach())

    pieces = (encoder.vectors(ids) @ encoder.keys * mask.is_there[..., None]).sum(1)
    keys = (pieces / mask.is_there.sum(1, keepdim=True) ** 0.5)[known]
    keys = torch.cat([keys, batch["clues"], torch.ones_like(keys[..., :1])], 2)
    scores = (tags.queries[rows] @ keys.transpose(1, 2)).float()
    losses["choice"] = 2 * functional.binary_cross_entropy_with_logits(
        scores[is_pair], 1.0 * (right > 0), pos_weight=scores.new_tensor(4)
    )
    ranks = scores.masked_fill(~is_pair, -1e4).argsort(2, descending=True).argsort(2)
    is_of_a_value = (batch["rows"][..., None] > 0).expand_as(links)[is_pair]
    facts["rank"] = ranks[is_pair][is_of_a_value & (right > 0)]
    opinions = {"first": logits, "second": alone, "both": both}
    facts |= {name: each.softmax(1)[is_of_a_value] for name, each in opinions.items()}
    return losses, facts | {"link": right[is_of_a_value]}


def _of_tags(
    inside: Tensor, classes: Tensor, pointers: Tensor, batch: Batch
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    own = batch["starts"] & (batch["marks"][..., 0] >= FIRST_OWN)
    inside, wanted = inside[own].float(), batch["inside"][own]
    losses = {"inside": 6 * functional.binary_cross_entropy_with_logits(inside, wanted)}
    facts = {"found": inside > 0, "inside": wanted > 0}
    rows, tokens, sizes = batch["words"][:, :3].T
    weights = 1 / sizes / (1 / sizes).sum()
    choices = classes[rows, tokens].float().split([len(each) for each in CLASSES.values()], 1)
    for name, logits, right in zip(CLASSES, choices, batch["words"][:, 3:].T, strict=False):
        wrong = functional.cross_entropy(logits, right, reduction="none")
        losses[name] = (wrong * weights).sum() * (1 if name in ("kind", "name") else 0.4)
        facts[f"right {name}"] = logits.argmax(1) == right
    first, last = batch["words"][:, 3 + len(CLASSES) :].unflatten(1, (-1, 2, 1)).unbind(2)
    places = torch.arange(own.shape[1], device=own.device)
    is_allowed, is_ignored = (first <= places) & (places <= last), first[..., 0] == IGNORED[0]
    scores = pointers[rows, tokens, : len(POINTERS)].float()
    chances = scores.masked_fill(~(batch["starts"][rows, None] | (places == 0)), -1e4).log_softmax(
        2
    )
    wrong = -chances.masked_fill(~is_allowed, -1e4).logsumexp(2).masked_fill(is_ignored, 0)
    losses["pointers"] = 0.25 * (wrong.sum(1) * weights).sum()
    right = is_allowed.gather(2, chances.argmax(2, True))[..., 0] | is_ignored
    return losses, facts | {f"right {name}": a for name, a in zip(POINTERS, right.T, strict=True)}


def _inputs(reader: Reader, batch: Batch, prefix: str) -> tuple[Tensor, Tensor, Mask]:
    ids = batch[f"{prefix}ids"]
    if reader.training:  # So that it leans on no single word.
        is_hidden = (torch.rand(ids.shape, device=ids.device) < _HIDDEN_SHARE) & (ids > _HIDDEN)
        ids = ids.masked_fill(is_hidden, _HIDDEN)
    return ids, batch[f"{prefix}marks"], Mask(ids)


def _padded(texts: list[Tokens], prefix: str) -> dict[str, np.ndarray]:
    shape = len(texts), max(len(each.ids) for each in texts)
    ids, marks, starts = np.zeros(shape, int), np.zeros((*shape, 2), int), np.zeros(shape, bool)
    for row, text in enumerate(texts):
        ids[row, : len(text.ids)], marks[row, : len(text.ids)] = text.ids, text.marks
        starts[row, text.words] = True
    return {f"{prefix}ids": ids, f"{prefix}marks": marks, f"{prefix}starts": starts}
