"""A question of how many or how much, put to `count`."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from ....memory.adapting import total_asked
from ....memory.core.checks import check_text
from ....memory.facade import Memory
from ....memory.recall.results import Amount, CountedEvent
from ....memory.serving import check_role
from ....runtime.errors import InvalidInput
from .parameters import Body, spelled
from .shapes import Json

_MINUTES = {"minutes": 1, "hours": 60}
_MAX_EVENTS = 50
_MAX_QUESTION_CHARS = 1_024


class AggregateRequest(Body):
    question: str = spelled(..., "question", "query")
    session_prefix: str | None = None
    agent_id: str | None = None
    agent_id_prefix: str | None = None


def answer(memory: Memory, body: AggregateRequest) -> Json:
    check_role(memory, "read")
    if body.session_prefix or body.agent_id or body.agent_id_prefix:
        raise InvalidInput("Hitherto counts over a whole namespace, not by session or by agent.")
    question = check_text(body.question, "question", _MAX_QUESTION_CHARS)
    asked = total_asked(memory, question)
    if asked is None or asked.operation not in ("sum", "count"):
        return {"answer": None, "error": "Ask how many, how much or how long."}
    since, until = asked.days or (None, None)
    since = None if since == date.min else since
    operation = {None: "count_distinct", "time": "sum_duration"}.get(asked.measure, "sum_amount")
    summed = {"money": "income" if asked.is_income else "expense", "steps": "steps"}
    entity = asked.person or None
    kind = " ".join(asked.things) or summed.get(asked.measure or "")
    counted = memory.count(kind, entity=entity, since=since, until=until, limit=_MAX_EVENTS)
    intent = {"operation": operation, "event_types": [kind] if kind else [], "entity": entity}
    result: Json = {
        "answer": counted.count,
        "operation": operation,
        "intent": intent | {"since": since, "until": until},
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
