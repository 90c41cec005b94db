"""A question of how many or how much, read by rule and put to `count`."""

import re
from collections.abc import Iterable
from decimal import Decimal

from ...events.errors import InvalidInput
from ...memory.adapting import periods_in
from ...memory.checks import MAX_PAGE, check_text
from ...memory.facade import Memory
from ...memory.serving import check_role
from ...memory.summaries.results import Amount, CountedEvent
from .parameters import Body, spelled
from .shapes import Json

_ASKING = re.compile(r"\b(how (?:many|much|often|long)|number of|count|total)\b(.*)", re.I | re.S)
_OF_TIME = re.compile(r"\s*(?:hours?|time)\b", re.IGNORECASE)
_NO_KIND = re.compile(
    r"\b(?:times|total|altogether|overall|different|distinct|so far|money|of|in|on|at|to|for|with"
    r"|the|an?|all|i|me|my|we|our|us|there|it|user|did|do|does|has|have|had|is|are|was|were|been"
    r"|go|went|gone|take|took|taken|make|made|attend|attended|get|got|spend|spent|pay|paid)\b|['’]s\b",
    re.IGNORECASE,
)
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
    periods = periods_in(memory, question)
    since, until = (periods[0].first, periods[-1].last) if periods else (None, None)
    for period in periods:
        question = question.replace(period.words, " ")
    if not (asked := _ASKING.search(question)):
        return {"answer": None, "error": "Ask how many, how much or how long."}
    opening, rest = asked[1].lower(), asked[2]
    operation = "sum_amount" if opening in ("how much", "total") else "count_distinct"
    if opening == "how long" or _OF_TIME.match(rest):
        operation, rest = (
            "sum_duration",
            _OF_TIME.sub("", rest, 1) if _OF_TIME.match(rest) else rest,
        )
    entity, rest = _entity_in(memory, rest)
    kind = " ".join(re.findall(r"[\w-]+", _NO_KIND.sub(" ", rest))) or None
    if kind is None and operation == "sum_amount":
        kind = "expense"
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


def _entity_in(memory: Memory, words: str) -> tuple[str | None, str]:
    """The first proper name that memory knows, and the words without it."""
    matches = [
        (found.start(), -len(name), entity.name, found)
        for entity in memory.entities(limit=MAX_PAGE).entities
        for name in (entity.name, *entity.aliases)
        if name.lower() in words.lower() and not entity.name.islower()
        if (found := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", words, re.IGNORECASE))
    ]
    if not matches:
        return None, words
    *_, name, found = min(matches, key=lambda match: match[:3])
    return name, f"{words[: found.start()]} {words[found.end() :]}"


def _minutes(amounts: Iterable[Amount]) -> float | None:
    lengths = [each.value * _MINUTES[each.unit] for each in amounts if each.unit in _MINUTES]
    return float(sum(lengths, Decimal())) if lengths else None


def _event(event: CountedEvent, kind: str | None, entity: str | None) -> Json:
    return {
        "id": event.facts[0],
        "event_type": kind or "event",
        "subtype": None,
        "canonical_label": event.text,
        "distinct_key": event.facts[0],
        "participants": [entity] if entity else [],
        "normalized_date": event.happened and event.happened.start.date().isoformat(),
        "duration_minutes": _minutes(event.amounts),
        "user_involvement": None,
        "confidence": 1.0,
    }
