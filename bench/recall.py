"""Evidence recall through the public API, and plain BM25 on the same turns."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean, stdev

from conversations import Conversation, Probe

from hitherto import Memory

TOP_K = 10
_BATCH = 1_000

Scores = list[tuple[Probe, float]]


def ingest(memory: Memory, conversations: Sequence[Conversation]) -> float:
    """Puts each conversation in a namespace of its own. Returns the turns ingested a second."""
    started = time.perf_counter()
    for name, turns, _ in conversations:
        for start in range(0, len(turns), _BATCH):
            memory.in_namespace(name).ingest_batch(turns[start : start + _BATCH])
    return sum(len(c.turns) for c in conversations) / (time.perf_counter() - started)


def top_turns(memory: Memory, question: str) -> list[str]:
    """Episodes only, so that a fact which cites many turns earns no extra places."""
    found = memory.search(question, top_k=TOP_K, all=True, kinds=["episode"])
    if found.notices:
        raise SystemExit(f"Search is not at full strength: {' '.join(found.notices)}")
    return [hit.id for hit in found.results]


def score(memory: Memory, conversations: Sequence[Conversation]) -> Scores:
    return [
        (probe, probe.recall(top_turns(memory.in_namespace(name), probe.question)))
        for name, _, probes in conversations
        for probe in probes
    ]


def score_bm25(conversations: Sequence[Conversation]) -> Scores:
    scores: Scores = []
    for conversation in conversations:
        search = _bm25(conversation)
        scores += [(probe, probe.recall(search(probe.question))) for probe in conversation.probes]
    return scores


def report(label: str, scores: Scores, *, by_category: bool = False) -> None:
    values = [value for _, value in scores]
    margin = 1.96 * stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan
    print(f"{label:<44} {fmean(values):6.1%} ± {100 * margin:.1f}  ({len(values)} questions)")
    if by_category:
        for category in sorted({probe.category for probe, _ in scores}):
            report(f"  {category}", [pair for pair in scores if pair[0].category == category])


def _bm25(conversation: Conversation) -> Callable[[str], list[str]]:
    """Okapi BM25 (k1 1.5, b 0.75) on lower-cased words, each turn led by its speaker's name."""
    counts = {
        turn["id"]: Counter(_words(f"{turn.get('speaker', '')} {turn['text']}"))
        for turn in conversation.turns
    }
    holding = Counter(word for words in counts.values() for word in words)
    mean_length = fmean(words.total() for words in counts.values())
    damping = {id: 1.5 * (0.25 + 0.75 * c.total() / mean_length) for id, c in counts.items()}

    def search(question: str) -> list[str]:
        totals = Counter[str]()
        for word in _words(question):
            rarity = math.log(1 + (len(counts) - holding[word] + 0.5) / (holding[word] + 0.5))
            for id, words in counts.items():
                if count := words.get(word):
                    totals[id] += rarity * count * 2.5 / (count + damping[id])
        return [id for id, _ in totals.most_common(TOP_K)]

    return search


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
