"""A search request, checked, put to the index, and answered with whole facts and episodes."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from heapq import merge
from typing import TYPE_CHECKING, Any, Literal, get_args

from ...events.claims import Category
from ...events.times import from_micros
from ...graph.rows import FactRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Unavailable
from ..core.checks import MAX_TEXT_CHARS, check_page, check_text, one_of
from ..core.moments import Viewpoint
from ..core.namespace import Namespace
from ..records.reads import found
from ..views.results import EpisodeHit, FactHit, Hit, Searched
from ..views.rows import show_episodes, show_facts
from .labels import checked_labels

if TYPE_CHECKING:
    from ..engine import Engine


if TYPE_CHECKING:
    from ...language.models.reranker import Reranker

Kind = Literal["fact", "episode", "record"]


def search(
    namespace: Namespace,
    point: Viewpoint,
    query: str,
    *,
    top_k: int,
    ended: bool = False,
    scheduled: bool = False,
    kinds: Collection[Kind] | None = None,
    agent: str | None = None,
    session: str | None = None,
    category: Category | None = None,
    metadata: Mapping[str, Any] | None = None,
    entity: str | None = None,
) -> Searched:
    top_k, reranker = check_page(top_k, "top_k"), namespace.home.searcher.reranker
    depth = max(top_k, reranker.depth) if reranker else top_k
    wanted = [kinds] if isinstance(kinds, str) else kinds or get_args(Kind)
    labels = checked_labels(agent, session, metadata)
    text = check_text(query, "query", MAX_TEXT_CHARS)
    wanted = {one_of(kind, get_args(Kind), "kinds") for kind in wanted}
    where = replace(
        labels,
        as_of=point.as_of,
        ended=ended,
        scheduled=scheduled,
        category=None if category is None else one_of(category, get_args(Category), "category"),
        entity=None if entity is None else check_text(entity, "entity"),
    )
    # A record has none of these labels.
    is_filtered = bool(metadata) or any(
        each is not None for each in (agent, session, category, entity)
    )

    def answer(snapshot: Snapshot) -> Searched:
        matches, notices = namespace.home.searcher.search(snapshot, text, where, wanted, depth)
        notices += if_nothing_known(namespace.home, snapshot)
        rows = snapshot.having(FactRow, "id", [m.id for m in matches if m.kind == "fact"])
        facts = {fact.id: fact for fact in show_facts(snapshot, rows, point.as_of)}
        episodes = show_episodes(snapshot, [m.id for m in matches if m.kind == "episode"])
        hits: list[Hit] = [
            FactHit(**vars(facts[match.id]), score=match.score)
            if match.kind == "fact"
            else EpisodeHit(**vars(episodes[match.id]), score=match.score, sources=[match.id])
            for match in matches
        ]
        if "record" in wanted and not is_filtered:
            records = found(namespace.home.searcher, snapshot, text, where, depth)
            hits = list(merge(records, hits, key=lambda hit: -hit.score))[:depth]
        return Searched(
            position=point.position, as_of=from_micros(point.as_of), results=hits, notices=notices
        )

    searched = namespace.read_at(point.position, answer)
    return _reranked(searched, reranker, text, top_k) if reranker else searched


def if_nothing_known(engine: "Engine", snapshot: Snapshot) -> list[str]:
    """A mistyped namespace, or the wrong clock, would look like a question with no answer."""
    if snapshot.position:
        return []
    if (first := engine.journal.log.head_at(snapshot.namespace, 1)) is None:
        return [f"Nothing has been written to namespace {snapshot.namespace} yet."]
    return [
        f"known_at is before the first write, at {from_micros(first.recorded_at).isoformat()}. "
        "For what was true at an earlier time, give as_of."
    ]


def _reranked(searched: Searched, reranker: "Reranker", query: str, top_k: int) -> Searched:
    """The scores stay in their places, so they still fall, and on the usual scale."""
    from ...search.searcher import not_reranked

    hits, notices = list(searched.results), list(searched.notices)
    best = hits[: reranker.depth]
    scores = [hit.score for hit in best]
    try:
        order = reranker.order(query, [hit.text for hit in best], scores) if best[1:] else []
    except Unavailable as error:
        notices.append(not_reranked(error))
    else:
        for place, was in enumerate(order):
            hits[place] = best[was].model_copy(update={"score": scores[place]})
    return searched.model_copy(update={"results": hits[:top_k], "notices": notices})
