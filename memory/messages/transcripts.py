"""A conversation that is sent again and again, each time with more turns, and with no ids."""

from collections import Counter
from collections.abc import Iterable

from ...graph.rows import StatusRow
from ...graph.snapshot import Snapshot
from ...runtime.batches import batched
from ..core.checks import MAX_BATCH
from ..core.episodes import NewEpisode, fingerprint
from ..core.ingest import new_episode
from ..core.namespace import Namespace
from ..extraction.queue import Extractions
from ..views.results import BatchItem, TranscriptIngested
from ..views.rows import facts_stated_in, show_facts
from .intake import remember_episodes


def remember_transcript(
    namespace: Namespace, extractions: Extractions, turns: Iterable[object]
) -> TranscriptIngested:
    """A turn is known by its sealed fingerprint: an id made from its words would stand in clear."""
    seen, episodes = Counter[str](), dict[str, NewEpisode]()
    for number, fields in enumerate(turns):
        said, claims = new_episode(namespace.home, fields, f"turns[{number}]")
        words = fingerprint([said.session, said.agent, said.role, said.text.split()])
        seen[words] += 1
        mark = f"turn:{fingerprint([words, seen[words]])}"
        if said.text:
            episodes[mark] = NewEpisode(said.model_copy(update={"fingerprint": mark}), claims)
    for row in namespace.read(lambda now: now.having(StatusRow, "fingerprint", episodes)):
        episodes.pop(row.fingerprint, None)
    stored: list[BatchItem] = []
    notices: list[str] = []
    for batch in batched(list(episodes.values()), MAX_BATCH):
        done = remember_episodes(namespace, extractions, batch, wait=True)
        stored += done.episodes
        notices += done.notices

    def report(now: Snapshot) -> TranscriptIngested:
        rows = dict.fromkeys(row for each in stored for row in facts_stated_in(now, each.id))
        ours = {each.id for each in stored}
        stated = show_facts(now, list(rows), namespace.viewpoint().as_of)
        facts = [fact for fact in stated if ours >= set(fact.sources)]
        return TranscriptIngested(
            position=now.position, episodes=stored, facts=facts, notices=notices
        )

    return namespace.read(report)
