"""How to reach Kafka."""

from pydantic import Field

from ..claims import Frozen


class KafkaSettings(Frozen):
    kafka: str | None = Field(None, description="Bootstrap servers. If set, the log is on Kafka.")
