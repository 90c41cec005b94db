"""Settings: arguments first, then the environment, then `config.yaml` in the home folder."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import Field, field_validator

from ..events.kafka.settings import KafkaSettings
from ..graph.neo4j.settings import Neo4jSettings
from ..language.llm.settings import LlmSettings, ServiceSettings
from ..runtime.errors import InvalidInput
from ..search.options import SearchSettings
from .core.checks import located, parse
from .core.settings import TimeSettings
from .documents.settings import DocumentSettings
from .dreams.settings import DreamSettings
from .files.textfiles import read_text, reading, user_path

CONFIG_FILE = "config.yaml"
_MAX_CONFIG_BYTES = 1 << 20


class Settings(
    TimeSettings,
    DocumentSettings,
    SearchSettings,
    DreamSettings,
    ServiceSettings,
    Neo4jSettings,
    KafkaSettings,
):
    extractor: Literal["auto", "local", "claude", "openai"] = Field(
        "local",
        description="local, claude (sends text to Anthropic), openai (to OpenAI or openai_url), "
        "or auto: claude if it has a key.",
    )

    @property
    def llm(self) -> LlmSettings | None:
        """None unless the user chose to send text to a model."""
        choice = self.extractor
        if choice == "auto":
            choice = "claude" if os.getenv("ANTHROPIC_API_KEY") else "local"
        return None if choice == "local" else self.of_service(choice)

    @field_validator("extractor", mode="before")
    @classmethod
    def _extractor_in_any_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice


def find_home(home: str | os.PathLike[str] | None) -> Path:
    given = home or os.environ.get("HITHERTO_HOME") or "~/.hitherto"
    if re.match(r"\w\w+:/", str(given)):
        raise InvalidInput("A home is a folder, not a URL. For a server, use hitherto.Client.")
    return user_path(given).absolute()


def load_settings(home: Path, arguments: Mapping[str, object]) -> Settings:
    environment = {
        name: value
        for name in Settings.model_fields
        if (value := os.environ.get(f"HITHERTO_{name.upper()}"))
    }
    chosen: dict[str, object] = {}
    for source, values in (
        (str(home / CONFIG_FILE), read_config(home / CONFIG_FILE)),
        ("The HITHERTO_ variables", environment),
        ("Settings", arguments),
    ):
        given = {name: value for name, value in values.items() if value is not None}
        try:
            parse(Settings, given)
        except InvalidInput as error:
            raise located(error, source) from None
        chosen |= given
    return parse(Settings, chosen)


def config_template() -> str:
    """A `config.yaml` that sets nothing and shows everything."""
    return "\n".join(
        f"# {field.description}\n# {name}: {'' if field.default is None else field.default}\n"
        for name, field in Settings.model_fields.items()
    )


def read_config(path: Path) -> dict[str, object]:
    if not path.exists():
        return {}
    import yaml

    with reading(path) as (name, stream):
        text = read_text(name, stream, _MAX_CONFIG_BYTES)
    try:
        values = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = getattr(error, "problem", error)
        raise InvalidInput(f"{where}: not valid YAML ({cause}).") from error
    if not isinstance(values, dict | None):
        raise InvalidInput(f"{path} must hold lines of the form `name: value`.")
    return {
        str(name).lower().replace("-", "_"): value
        for name, value in cast(dict[Any, object], values or {}).items()
    }
