"""Search time and memory of an index too large to fill through the log in a short run.

    python bench/million.py build FILE --facts 1000000
    python bench/million.py search FILE

Each fact has an episode. Rows are generated and their vectors are random, so this shows cost, not
recall. A search here embeds its question and ranks, but reads no result from a graph.
"""

import argparse
import random
import resource
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
import speed

from hitherto.events.times import to_micros
from hitherto.graph.rows import EpisodeRow, FactRow, MentionRow, SourceRow
from hitherto.graph.store import Version
from hitherto.language.models.embedder import DIMENSIONS
from hitherto.memory.core.moments import moment
from hitherto.memory.recall.cues import CUES
from hitherto.runtime.caches import Caches
from hitherto.search.index import files
from hitherto.search.index.index import SearchIndex
from hitherto.search.index.view import View
from hitherto.search.options import SearchFilter, SearchSettings
from hitherto.search.ranking.query import parse
from hitherto.search.ranking.scores import rank
from hitherto.search.ranking.shortlist import Shortlist
from hitherto.search.vectors.cache import VectorCache
from hitherto.search.vectors.embedders import Embedders

_COMMIT = 20_000
_QUERIES = 100


class _Commit(defaultdict):
    """Stands where a graph would, with the rows of one position."""

    def versions(self, namespace, kind, after, upto):
        return [Version(row, upto, None) for row in self[kind]]

    def add(self, number: int, episode: dict) -> None:
        (claim,), at = episode["claims"], to_micros(moment(episode["at"], "at", None))
        said, id, names = f"ep_{number:022}", f"cl_{number:022}", (claim["subject"], claim["value"])
        who = episode["speaker"], "user", episode["session"], None
        self[EpisodeRow].append(EpisodeRow(said, number, episode["text"], at, 0, *who, "{}"))
        words = claim["text"], names[0], claim["attribute"], names[1], "positive", "person", "user"
        self[FactRow].append(FactRow(id, id, id, id, *words, "", at, *[None] * 7))
        self[SourceRow].append(SourceRow(id, id, said))
        self[MentionRow] += [MentionRow(id, name.lower(), name) for name in set(names)]


def build(path: Path, facts: int) -> None:
    index, chance, questions = (
        SearchIndex(with_vectors=True, cues=CUES),
        np.random.default_rng(0),
        [],
    )
    generated = enumerate(speed.generate(facts))
    while batch := list(islice(generated, _COMMIT)):
        commit = _Commit(list)
        for number, (episode, _) in batch:
            commit.add(number, episode)
        questions += [question for _, (_, question) in random.Random(0).sample(batch, _QUERIES)]
        index.advance(commit, "", index.position + 1)
        for texts in (index.facts.texts, index.episodes.texts):
            texts.expect_vectors(DIMENSIONS, 1)
            vectors = chance.integers(-127, 128, (len(batch), DIMENSIONS), np.int8)
            texts.set_vectors(list(texts.unembedded), vectors)
    with path.open("w+b") as file:
        files.write_index(index, {"questions": random.Random(0).sample(questions, _QUERIES)}, file)


def search(path: Path) -> None:
    index, started = SearchIndex(with_vectors=True, cues=CUES), time.process_time()
    with path.open("rb") as file:
        questions = files.read_index(index, file)["questions"]
    print(f"{len(index.facts):,} facts, loaded in {time.process_time() - started:.2f} s of CPU")
    settings = SearchSettings()
    with tempfile.TemporaryDirectory() as folder:
        vectors = VectorCache(Caches(Path(folder)), None)
        embedder = Embedders(settings, Path(folder), vectors).current()
    view, now, times = View(index, index.position), time.time_ns() // 1_000, []
    now = max(now, int(index.episodes["at"].max()))
    where = SearchFilter(as_of=now, ended=False, scheduled=False)
    for text in questions:
        started = time.process_time()
        query = parse(view, text, now)
        asked = embedder.start(query.passages).result
        # With random vectors some questions find nothing, and those end early.
        if rank(Shortlist(view, query, asked, where, 10), settings, {"fact", "episode"}, 10):
            times.append(1_000 * (time.process_time() - started))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{len(times)} answered, in a median of {median(times):.1f} ms of CPU")
    print(f"Peak memory {peak} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("step", choices=["build", "search"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--facts", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.step == "build":
        build(arguments.file, arguments.facts)
    else:
        search(arguments.file)


if __name__ == "__main__":
    main()
