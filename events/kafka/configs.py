"""The topics' settings: those we ask for, and those under which Kafka would lose history or keep
erased keys."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .records import PART_BYTES, SEGMENT_BYTES
from .settings import KafkaSettings

Configs = Mapping[str, str]
"""A service may not show a setting that it does not have. Such a one is taken to be right."""

_UNCLEAN = "unclean.leader.election.enable"
_LAG = "max.compaction.lag.ms"
COMMITS = {
    "cleanup.policy": "delete",
    "retention.ms": "-1",
    "retention.bytes": "-1",
    _UNCLEAN: "false",
}
KEYS = {"cleanup.policy": "compact", _UNCLEAN: "false"}
_MIN_RECORD_BYTES = PART_BYTES + (64 << 10)
_LONGEST_LAG_S = 7 * 86_400
_OPTIONAL = (_UNCLEAN, "segment.bytes", "min.compaction.lag.ms", "max.message.bytes")
"""A service's own value may do for these."""


class Compaction(NamedTuple):
    """How soon the keys' topic drops a destroyed key, once the key's segment is finished."""

    lag_s: int
    has_small_segments: bool
    """Whether an erasure's fillers finish the segment."""


def erasing(settings: KafkaSettings) -> dict[str, str]:
    return {
        "segment.bytes": str(SEGMENT_BYTES),
        "min.compaction.lag.ms": "0",
        _LAG: str(settings.kafka_compaction_s * 1000),
    }


def durable(replicas: int) -> dict[str, str]:
    """Kafka trusts replicas in place of the disk; with too few of them, it must sync each write."""
    return {"min.insync.replicas": "2"} if replicas > 2 else {"flush.messages": "1"}


def conceded(asked: Configs, reason: str) -> dict[str, str]:
    """What to ask for next, after a service's policy turned `asked` down for that `reason`."""
    least = re.search(r"(?:minimum|at least)\D{0,30}(\d+)", reason)
    for setting in (each for each in asked if each in reason):
        if least and setting in ("segment.bytes", _LAG) and int(least[1]) > int(asked[setting]):
            return {**asked, setting: least[1]}
        if setting in _OPTIONAL:
            return {name: value for name, value in asked.items() if name != setting}
    return dict(asked)


def losses(name: str, actual: Configs, needed: Configs, replicas: int) -> list[str]:
    wrong = _differences(actual, needed)
    if int(actual.get("max.message.bytes", _MIN_RECORD_BYTES)) < _MIN_RECORD_BYTES:
        wrong.append(f"max.message.bytes={_MIN_RECORD_BYTES} or more")
    # A min.insync.replicas above the number of replicas counts as that number.
    copies = min(replicas, int(actual.get("min.insync.replicas", replicas)))
    if copies < 2 and actual.get("flush.messages") != "1":
        wrong += _differences(actual, durable(replicas))
    return [f"Topic {name} could lose history. Set {', '.join(wrong)} on it."] if wrong else []


def _differences(actual: Configs, needed: Configs) -> list[str]:
    return [
        f"{setting}={value} (it is {actual[setting]})"
        for setting, value in needed.items()
        if actual.get(setting, value) != value
    ]


def compaction(actual: Configs, settings: KafkaSettings) -> Compaction:
    configs = {**erasing(settings), **actual}
    lag_ms = max(int(configs[_LAG]), int(configs["min.compaction.lag.ms"]))
    return Compaction(-(-lag_ms // 1000), int(configs["segment.bytes"]) <= SEGMENT_BYTES)


def kept_keys(name: str, actual: Configs, settings: KafkaSettings) -> list[str]:
    """A service's minimums pass, unless the user has said how long a key may last."""
    found = compaction(actual, settings)
    is_asked = "kafka_compaction_s" in settings.model_fields_set
    if found.lag_s <= (settings.kafka_compaction_s if is_asked else _LONGEST_LAG_S):
        return []
    over = [
        f"{s}={most}" for s, most in erasing(settings).items() if int(actual.get(s, 0)) > int(most)
    ]
    otherwise = "raise kafka_compaction_s" if is_asked else "the least that your service allows"
    return [f"Topic {name} could keep erased keys. Set {', '.join(over)} on it, or {otherwise}."]
