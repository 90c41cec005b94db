"""The server's metrics, in Prometheus's terms. No label holds anything that a caller wrote."""

from collections.abc import Iterator

from fastapi import FastAPI
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from ...results import Metrics

_BUCKETS_S = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Meters:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.latency = Histogram(
            "hitherto_request_duration_seconds",
            "Time to answer a request.",
            ("method", "route"),
            buckets=_BUCKETS_S,
            registry=registry,
        )
        self.requests = Counter(
            "hitherto_requests",
            "Requests answered.",
            ("method", "route", "status"),
            registry=registry,
        )
        self.in_flight = Gauge(
            "hitherto_requests_in_flight", "Requests being answered.", registry=registry
        )

    def exposition(self, metrics: Metrics) -> bytes:
        return generate_latest(self._registry) + generate_latest(_MemoryCollector(metrics))


def meters_of(app: FastAPI) -> Meters:
    if not hasattr(app.state, "meters"):
        app.state.meters = Meters()
    return app.state.meters


class _MemoryCollector(Collector):
    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics

    def collect(self) -> Iterator[Metric]:
        metrics, health = self._metrics, self._metrics.health
        yield _gauge("storage_up", "1 if the log and the graph answer.", health.lag is not None)
        # In an outage these are unknown, and a zero would read as good news.
        if health.lag is not None:
            yield _gauge("lag_commits", "Commits in the log and not in the graph.", health.lag)
            yield _gauge("stopped_namespaces", "Stuck at a commit.", len(health.stopped))
            yield _gauge("pending_episodes", "Not yet extracted.", health.pending)
            yield _gauge("failed_episodes", "Whose last extraction failed.", health.failed)
            yield _gauge("facts", "Current facts.", health.memories)
        yield _gauge("extraction_paused", "1 while the model is not called.", bool(health.pause))
        if pause := health.pause:
            name, meaning = "hitherto_extraction_pause_end_seconds", "Its end, in Unix time."
            end = GaugeMetricFamily(name, meaning, labels=["cause"])
            end.add_metric(["lasting" if pause.lasting else "passing"], pause.until.timestamp())
            yield end
        outcomes = {"done": metrics.extractions_done, "failed": metrics.extractions_failed}
        yield _counter("extractions", "Extractions by this process.", "outcome", outcomes)
        tokens = {name.removesuffix("_tokens"): count for name, count in metrics.tokens}
        yield _counter("tokens", "A model's tokens. Input includes cached.", "kind", tokens)
        yield CounterMetricFamily("hitherto_dreams", "Dreams by this process.", metrics.dreams)


def _gauge(name: str, meaning: str, value: int) -> Metric:
    return GaugeMetricFamily(f"hitherto_{name}", meaning, value)


def _counter(name: str, meaning: str, label: str, counts: dict[str, int]) -> Metric:
    family = CounterMetricFamily(f"hitherto_{name}", meaning, labels=[label])
    for value, count in counts.items():
        family.add_metric([value], count)
    return family
