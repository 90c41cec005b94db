"""A search request, checked, put to the index, and answered with whole facts and episodes."""

from collections.abc import Callable, Collection, Mapping, Sequence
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
from .inquiry import Inquiry, checked_labels

if TYPE_CHECKING:
    from ...language.models.reranker import Reranker
    from ...search.searcher import Searcher

Kind = Literal["fact", "episode", "record"]


def search(
    namespace: Namespace,
    searcher: "Searcher",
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
    metadata_test: Callable[[Mapping[str, Any]], bool] | None = None,
    entity: str | None = None,
) -> Searched:
    top_k, reranker = check_page(top_k, "top_k"), searcher.reranker
    depth = max(top_k, reranker.depth) if reranker else top_k
    wanted = [kinds] if isinstance(kinds, str) else kinds or get_args(Kind)
    labels = replace(checked_labels(agent, session, metadata), metadata_test=metadata_test)
    text = check_text(query, "query", MAX_TEXT_CHARS)
    wanted = {one_of(kind, get_args(Kind), "kinds") for kind in wanted}
    if category is not None:
        labels = replace(labels, category=one_of(category, get_args(Category), "category"))
    entity = None if entity is None else check_text(entity, "entity")

    def answer(snapshot: Snapshot) -> Searched:
        inquiry = Inquiry(namespace, searcher, snapshot, point.as_of, entity, labels)
        where = inquiry.where(ended=ended, scheduled=scheduled)
        matches, notices = searcher.search(snapshot, text, where, wanted, depth)
        notices += inquiry.notices()
        rows = snapshot.having(FactRow, "id", [m.id for m in matches if m.kind == "fact"])
        facts = {fact.id: fact for fact in show_facts(snapshot, rows, point.as_of)}
        episodes = show_episodes(snapshot, [m.id for m in matches if m.kind == "episode"])
        hits: list[Hit] = [
            FactHit(**vars(facts[match.id]), score=match.score)
            if match.kind == "fact"
            else EpisodeHit(**vars(episodes[match.id]), score=match.score, sources=[match.id])
            for match in matches
        ]
        if "record" in wanted and inquiry.admits_records:
            records = found(searcher, snapshot, text, where, depth)
            hits = list(merge(records, hits, key=lambda hit: -hit.score))[:depth]
        return Searched(
            position=point.position, as_of=from_micros(point.as_of), results=hits, notices=notices
        )

    searched = namespace.read_at(point.position, answer)
    return _reranked(searched, reranker, text, top_k) if reranker else searched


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
        for place, was in enumerate(_newer_first(best, order)):
            hits[place] = best[was].model_copy(update={"score": scores[place]})
    return searched.model_copy(update={"results": hits[:top_k], "notices": notices})


def _newer_first(hits: Sequence[Hit], order: Sequence[int]) -> list[int]:
    """A reranker knows nothing of doubts: the newer statement just ahead of a fact stays ahead."""
    placed: dict[int, None] = {}

    def place(number: int) -> None:
        if isinstance(hit := hits[number], FactHit) and number not in placed:
            ahead = [n for n in range(number) if set(hit.doubted_by) & set(hits[n].sources)]
            if ahead:
                place(ahead[-1])
        placed.setdefault(number)

    for number in order:
        place(number)
    return list(placed)
