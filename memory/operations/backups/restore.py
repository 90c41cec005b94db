"""Where the settings from a backup go."""

from typing import TYPE_CHECKING

from ....runtime.errors import InvalidInput
from ...core.checks import parse
from ...files.delivery import deliver
from ...settings import CONFIG_FILE, Settings, read_config
from ...storage import CHOSEN_BY

if TYPE_CHECKING:
    from ...engine import Engine


_ASIDE = "config.restored.yaml"


def place_config(engine: "Engine", content: bytes | None) -> list[str]:
    """They never replace a home's own, nor point it at other servers. Returns notices."""
    if content is None:
        return []
    aside, live = engine.folder / _ASIDE, engine.folder / CONFIG_FILE
    deliver([content], aside)
    try:
        given, own = read_config(aside), read_config(live)
        saved = parse(Settings, {name: each for name, each in given.items() if each is not None})
    except InvalidInput as error:
        return [f"The backup's settings are in {aside}, and not in use. {error}"]
    if own and given in (own, {}):
        aside.unlink()
        return []
    named = CHOSEN_BY & saved.model_fields_set
    if own:
        why = "this home has settings of its own"
    elif any(getattr(saved, name) != getattr(engine.settings, name) for name in named):
        why = "they name other servers, topics or databases than those restored to"
    else:
        aside.replace(live)
        return []
    return [f"The backup's settings are in {aside}, and not in use: {why}."]
