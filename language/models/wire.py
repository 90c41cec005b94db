"""The requests and answers of the hosted services, as pure functions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Provider(NamedTuple):
    url: str
    key_variable: str
    embedding_model: str
    reranker_model: str = ""


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY", "text-embedding-3-small"),
    "cohere": Provider("https://api.cohere.com/v2", "COHERE_API_KEY", "embed-v4.0", "rerank-v3.5"),
    "voyage": Provider("https://api.voyageai.com/v1", "VOYAGE_API_KEY", "voyage-3.5", "rerank-2.5"),
}
MAX_TEXTS = 96
"""In one request. It is Cohere's limit, and the lowest."""


class ServiceCall(NamedTuple):
    path: str
    body: dict[str, object]


def embedding_request(
    provider: str, model: str, texts: Sequence[str], as_query: bool
) -> ServiceCall:
    if provider == "cohere":
        kind = "search_query" if as_query else "search_document"
        body = {"texts": list(texts), "input_type": kind, "embedding_types": ["float"]}
        return ServiceCall("/embed", {"model": model, **body})
    extra = {"input_type": "query" if as_query else "document"} if provider == "voyage" else {}
    return ServiceCall("/embeddings", {"model": model, "input": list(texts), **extra})


def read_embeddings(provider: str, answer: Any, count: int) -> NDArray[np.float32]:
    """A row for each text, in the order asked. Raises ValueError for any other answer."""
    try:
        if provider == "cohere":
            rows = answer["embeddings"]["float"]
        else:
            rows = _by_index(answer["data"], "embedding", count)
        return _numbers(rows, count, dimensions=2)
    except (KeyError, TypeError) as error:
        raise ValueError(f"it lacks the embeddings ({error!r})") from error


def rerank_request(model: str, question: str, texts: Sequence[str]) -> ServiceCall:
    """Cohere and Voyage take the same, and by default score every text."""
    return ServiceCall("/rerank", {"model": model, "query": question, "documents": list(texts)})


def read_relevance(provider: str, answer: Any, count: int) -> NDArray[np.float32]:
    """A score for each text, in the order asked. Raises ValueError for any other answer."""
    try:
        entries = answer["data" if provider == "voyage" else "results"]
        return _numbers(_by_index(entries, "relevance_score", count), count, dimensions=1)
    except (KeyError, TypeError) as error:
        raise ValueError(f"it lacks the scores ({error!r})") from error


def _by_index(entries: Any, field: str, count: int) -> list[Any]:
    # Some compatible servers leave out an index of 0, or every index.
    listed: list[dict[str, Any]] = [{**entry} for entry in entries]
    found = {entry.get("index", place): entry[field] for place, entry in enumerate(listed)}
    if found.keys() != set(range(count)):
        raise ValueError(f"it does not have one entry for each of the {count} texts")
    return [found[index] for index in range(count)]


def _numbers(rows: Any, count: int, dimensions: int) -> NDArray[np.float32]:
    try:
        values = np.array(rows, np.float32)
    except ValueError:  # Its message would quote the answer.
        raise ValueError("it does not hold rows of numbers") from None
    if values.ndim != dimensions or len(values) != count or not values.size:
        raise ValueError(f"it has the shape {values.shape} for {count} texts")
    if not np.isfinite(values).all():
        raise ValueError("it has a value that is not a number")
    return values
