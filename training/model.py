"""The reader's two networks: a BERT encoder with heads on each token, and a judge of pairs.

A passage and a known claim are encoded apart, so that a claim is encoded once for all passages.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hitherto.language.local.inputs import CLUES, FIRST_KNOWN, FIRST_OWN, FOCUS
from hitherto.language.local.labels import CLASSES, LINKS, POINTERS

WIDTH, HEADS, POINTER_WIDTH, REACH = 384, 12, 32, 24
KEY_WIDTH, SENSE_WIDTH, GIST_WIDTH, POOLS = 48, 64, 128, 4
_CLASSES = [len(choices) for choices in CLASSES.values()]
_LAST_SIGN = 1013
"""Word pieces up to this one are marks and punctuation."""
_LOOKS = 4
"""Pointers with no labels, by which a value tells the judge where to look."""
_SPANS = [
    POINTERS.index(each) for each in ("value first", "value last", "subject last", "topic last")
]
_NAMES = {
    "embeddings.word_embeddings.weight": "words",
    "embeddings.position_embeddings.weight": "positions",
    "embeddings.LayerNorm": "norm",
    "encoder.layer": "layers",
    "attention.self.": "",
    "attention.output.dense": "mixed",
    "attention.output.LayerNorm": "first_norm",
    "intermediate.dense": "wide",
    "output.dense": "narrow",
    "output.LayerNorm": "second_norm",
}


class Outline(NamedTuple):
    """What the judge needs of any text."""

    faces: Tensor
    """For each token, a unit vector of its word piece and one of its sense."""
    pools: Tensor
    """Several weightings of the tokens."""
    summary: Tensor


class Tags(NamedTuple):
    """For each token of a passage."""

    inside: Tensor
    classes: Tensor
    pointers: Tensor
    queries: Tensor
    gists: Tensor


class Mask:
    """Padding is left out of everything but attention, which halves the work on a CPU."""

    def __init__(self, ids: Tensor) -> None:
        self.is_there = ids > 0
        self._places = ids.flatten().nonzero()[:, 0]

    def packed(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._places)

    def spread(self, packed: Tensor) -> Tensor:
        empty = packed.new_zeros(self.is_there.numel(), packed.shape[1])
        return empty.index_copy_(0, self._places, packed).unflatten(0, self.is_there.shape)

    def hidden(self, scores: Tensor) -> Tensor:
        return scores + torch.where(self.is_there, 0, -1e4).to(scores.dtype)[:, None, None]


class NoMask:
    """For one text alone."""

    packed = spread = hidden = staticmethod(lambda tensor: tensor)


class Layer(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mixed = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.wide, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        parts = self.query(states) * (WIDTH // HEADS) ** -0.5, self.key(states), self.value(states)
        query, key, value = (
            mask.spread(a).unflatten(2, (HEADS, -1)).transpose(1, 2) for a in parts
        )
        seen = mask.hidden(query @ key.transpose(2, 3)).softmax(3) @ value
        change = self.mixed(mask.packed(seen.transpose(1, 2).flatten(2)))
        states = self.first_norm(states + self.dropout(change))
        change = self.narrow(functional.gelu(self.wide(states)))
        return self.second_norm(states + self.dropout(change))


class Encoder(nn.Module):
    """Word vectors are rounded to bytes and never trained, so unseen words keep their meaning."""

    def __init__(self, base: dict[str, Tensor], dropout: float) -> None:
        super().__init__()
        weights = {_renamed(name): each.float() for name, each in base.items()}
        scales = weights["words"].abs().amax(1, keepdim=True) / 127
        self.register_buffer("words", (weights["words"] / scales).round().char(), False)
        self.register_buffer("scales", scales, False)
        weights["positions"] += weights["embeddings.token_type_embeddings.weight"][0]
        self.positions = nn.Parameter(torch.zeros(512, WIDTH))
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer(dropout) for n in weights if n.endswith("wide.bias"))
        self.load_state_dict({name: weights[name] for name in self.state_dict()})
        pointers = len(POINTERS) + _LOOKS
        self.sizes = [1, sum(_CLASSES), KEY_WIDTH + CLUES + 1, *[pointers * POINTER_WIDTH] * 2]
        self.marks = nn.Parameter(torch.zeros(FOCUS + 1, WIDTH))
        self.shared = nn.Parameter(torch.randn(WIDTH) * 0.01)
        self.distances = nn.Parameter(torch.zeros(2 * REACH + 1, pointers))
        self.keys = nn.Parameter(torch.randn(WIDTH, KEY_WIDTH) * 0.3)
        self.heads = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(WIDTH, 384), nn.GELU(), nn.Linear(384, sum(self.sizes))
        )
        self.verdict = nn.Sequential(
            nn.Linear(3 * WIDTH, 256), nn.GELU(), nn.Linear(256, len(LINKS))
        )
        self.classes = nn.Linear(WIDTH, sum(_CLASSES))
        self.meanings = nn.Linear(WIDTH, SENSE_WIDTH + GIST_WIDTH + POOLS)

    def vectors(self, ids: Tensor) -> Tensor:
        return self.words[ids].float() * self.scales[ids]

    def forward(self, ids: Tensor, marks: Tensor) -> tuple[Tensor, ...]:
        """For one text, which may be a passage, a claim, or a claim and then a passage."""
        states = self.states(ids, marks, NoMask)
        verdict = self.second_opinion(marks, states, NoMask)
        return verdict, *self.tags(states, NoMask), *self.outline(ids, marks, states, NoMask)

    def states(self, ids: Tensor, marks: Tensor, mask: Mask) -> Tensor:
        is_known = marks[..., 0] >= FIRST_KNOWN
        places = (ids > 0).long().cumsum(1) - 1
        is_across = (ids[:, None] == ids[..., None]) & (is_known[:, None] != is_known[..., None])
        is_shared = (is_across.long().sum(2) > 0) & (ids > _LAST_SIGN)
        states = self.vectors(ids) + functional.embedding(places.clamp(min=0), self.positions)
        states = states + is_shared[..., None] * self.shared
        states = self.norm(mask.packed(states + functional.embedding(marks, self.marks).sum(2)))
        for layer in self.layers:
            states = layer(states, mask)
        return states

    def second_opinion(self, marks: Tensor, states: Tensor, mask: Mask) -> Tensor:
        """On a claim and a passage that were encoded together, which is slower and sees more."""
        states = mask.spread(states)
        picks = torch.stack([marks[..., 0] >= FIRST_KNOWN, marks[..., 1] == FOCUS], 1).to(
            states.dtype
        )
        means = picks / picks.sum(2, keepdim=True).clamp(min=1) @ states
        return self.verdict(torch.cat([states[:, 0], means.flatten(1)], 1))

    def tags(self, states: Tensor, mask: Mask) -> Tags:
        inside, classes, queries, *ends = mask.spread(self.heads(states)).split(self.sizes, 2)
        sources, targets = (end.unflatten(2, (-1, POINTER_WIDTH)).transpose(1, 2) for end in ends)
        places = torch.arange(inside.shape[1], device=states.device)
        distances = (places[None] - places[:, None]).clamp(-REACH, REACH) + REACH
        near = functional.embedding(distances, self.distances * 5).permute(2, 0, 1)
        pointers = (sources * POINTER_WIDTH**-0.5) @ targets.transpose(2, 3) + near.to(inside.dtype)
        gists = mask.spread(self.meanings(states))[..., SENSE_WIDTH:-POOLS]
        classes = classes + mask.spread(self.classes(states))
        return Tags(inside[..., 0], classes, pointers.transpose(1, 2), queries, gists)

    def outline(self, ids: Tensor, marks: Tensor, states: Tensor, mask: Mask) -> Outline:
        meanings = mask.spread(self.meanings(states)).float()
        senses, gists, weights = meanings.split([SENSE_WIDTH, GIST_WIDTH, POOLS], 2)
        own = (marks[..., :1] >= FIRST_OWN).float()
        pools = (torch.cat([weights, own * 0], 2) + (own - 1) * 1e4).softmax(1)
        faces = [
            functional.normalize(a.float(), dim=2) for a in (self.vectors(ids) @ self.keys, senses)
        ]
        is_word = (marks[..., :1] > 0) & (marks[..., 1:] > 0)
        summary = (pools[..., -2:].transpose(1, 2) @ gists).flatten(1).float()
        return Outline(torch.cat(faces, 2) * is_word, pools, summary)


class Judge(nn.Module):
    """How each value of a passage bears on each known claim."""

    def __init__(self) -> None:
        super().__init__()
        matches = 3 * ((POOLS + 1) * 4 + len(_SPANS) + 2)
        self.products = nn.Linear(3 * GIST_WIDTH, 256)
        self.value = nn.Linear(3 * GIST_WIDTH + sum(_CLASSES), 256)
        self.claim = nn.Linear(2 * GIST_WIDTH + CLUES, 256)
        self.matches = nn.Linear(matches + 2, 256)
        self.verdict = nn.Sequential(
            nn.GELU(), nn.Dropout(0.1), nn.Linear(256, 128), nn.GELU(), nn.Linear(128, len(LINKS))
        )
        self.verdict[-1].bias.data[0] = 3

    def forward(
        self,
        classes: Tensor,
        pointers: Tensor,
        gists: Tensor,
        faces: Tensor,
        pools: Tensor,
        summary: Tensor,
        known_faces: Tensor,
        known_pools: Tensor,
        known_summary: Tensor,
        clues: Tensor,
        names: Tensor,
    ) -> Tensor:
        """The first three have a row for each value, and the last five one for each claim."""
        spelt, meant = (
            (known_faces[..., part].flatten(1, 2) @ faces[..., part].transpose(1, 2)).relu()
            for part in (slice(KEY_WIDTH), slice(KEY_WIDTH, None))
        )
        # For each token of a claim and of the passage: the same piece, a like one, a like sense.
        alike = torch.stack([(spelt * 5 - 4).relu(), spelt**3, meant**3], 2)
        alike = alike.unflatten(1, (-1, known_faces.shape[2]))
        is_word = (faces.abs().sum(2) > 0).to(pointers.dtype)[:, None, None]
        own = (pools[..., -1] > 0).to(pointers.dtype)[:, None, None] + 0 * pointers[:, :, :1]
        gates = torch.cat([own, is_word - own, pointers[:, :, -2:].sigmoid()], 2)
        found = torch.einsum("bkmcn,brgn->brkmcg", alike, gates).tanh()
        found = torch.einsum("brkmcg,bkmp->brkcgp", found, known_pools).flatten(3)
        looks = torch.cat([pointers[:, :, _SPANS].detach(), pointers[:, :, -_LOOKS:-2]], 2)
        is_open = torch.cat([is_word[..., :1] + 1, is_word[..., 1:]], 3)
        looks = (looks + (is_open - 1) * 1e4).softmax(3)
        covered = torch.einsum("bkcn,brln->brkcl", alike.sum(2).tanh(), looks).flatten(3)
        chances = [each.softmax(2) for each in classes.detach().float().split(_CLASSES, 2)]
        is_name = names[:, None] == torch.arange(_CLASSES[2], device=names.device)[:, None]
        named = chances[2] @ is_name.to(chances[2].dtype)
        both_own = chances[1][..., 1:2] * clues[:, None, :, -1]
        agreed = torch.stack([named * (names > 0)[:, None], both_own], 3)
        value, whole = (
            gists[:, :, None],
            summary[:, None, None, GIST_WIDTH:] + 0 * gists[:, :, None],
        )
        stressed, mean = known_summary[:, None].split(GIST_WIDTH, 3)
        products = torch.cat([value * stressed, value * mean, whole * mean], 3)
        told = torch.cat([gists, summary[:, None].expand(-1, gists.shape[1], -1), *chances], 2)
        hidden = self.products(products * 4) + self.matches(
            torch.cat([found, covered, agreed], 3) * 3
        )
        hidden = hidden + self.value(told)[:, :, None]
        return self.verdict(hidden + self.claim(torch.cat([known_summary, clues * 3], 2))[:, None])


class Reader(nn.Module):
    def __init__(self, base: dict[str, Tensor], dropout: float = 0) -> None:
        super().__init__()
        self.encoder, self.judge = Encoder(base, dropout), Judge()


def _renamed(name: str) -> str:
    name = name.removeprefix("bert.")
    for theirs, ours in _NAMES.items():
        name = name.replace(theirs, ours)
    return name
