"""A question of how many or how much, put to `count`."""

from collections.abc import Iterable
from decimal import Decimal

from fastapi import APIRouter

from ....memory.core.checks import check_text
from ....results import Amount, CountedEvent
from ....runtime.errors import InvalidInput
from .parameters import CallerMemory, OpenClawBody, spelled
from .shapes import Json

router = APIRouter()

_MINUTES = {"minutes": 1, "hours": 60}
_MAX_EVENTS = 50
_MAX_QUESTION_CHARS = 1_024


class AggregateRequest(OpenClawBody):
    question: str = spelled(..., "question", "query")
    session_prefix: str | None = None
    agent_id: str | None = None
    agent_id_prefix: str | None = None


@router.post("/aggregate")
def aggregate(memory: CallerMemory, body: AggregateRequest) -> Json:
    question = check_text(body.question, "question", _MAX_QUESTION_CHARS)
    counted = memory.total(question, limit=_MAX_EVENTS)
    if body.session_prefix or body.agent_id or body.agent_id_prefix:
        raise InvalidInput("Hitherto counts over a whole namespace, not by session or by agent.")
    if counted is None:
        return {"answer": None, "error": "Ask how many, how much or how long."}
    kind, entity = counted.kind, counted.entity
    operation = {None: "count_distinct", "time": "sum_duration"}.get(counted.measure, "sum_amount")
    intent = {"operation": operation, "event_types": [kind] if kind else [], "entity": entity}
    result: Json = {
        "answer": counted.count,
        "operation": operation,
        "intent": intent | {"since": counted.since, "until": counted.until},
        "events": [_event(each, kind, entity) for each in counted.events],
    }
    if operation == "sum_duration":
        result["answer"] = round((_minutes(counted.sums) or 0) / 60, 2)
    elif operation == "sum_amount":
        sums = {each.unit: float(each.value) for each in counted.sums if each.unit not in _MINUTES}
        result |= {"answer": sum(sums.values()), "sums": sums}
        if len(sums) > 1:
            result |= {"answer": None, "error": "The amounts are in several units: see `sums`."}
    return result


def _minutes(amounts: Iterable[Amount]) -> float | None:
    lengths = [each.value * _MINUTES[each.unit] for each in amounts if each.unit in _MINUTES]
    return float(sum(lengths, Decimal())) if lengths else None


def _event(event: CountedEvent, kind: str | None, entity: str | None) -> Json:
    id = (event.facts or event.sources)[0]
    return {
        "id": id,
        "event_type": kind or "event",
        "subtype": None,
        "canonical_label": event.text,
        "distinct_key": id,
        "participants": [entity] if entity else [],
        "normalized_date": event.happened and event.happened.start.date().isoformat(),
        "duration_minutes": _minutes(event.amounts),
        "user_involvement": None,
        "confidence": 1.0,
    }
