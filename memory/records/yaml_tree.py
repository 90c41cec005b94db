"""YAML in which every part knows its line and path, and every scalar is still its text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, cast

import yaml

from ...runtime.errors import InvalidInput
from ..core.checks import shown

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


@dataclass(frozen=True, slots=True)
class YamlPart:
    """YAML's own typing would make `no` a boolean and `010` eight, whatever the field's type."""

    source: str
    path: str
    line: int
    node: yaml.Node | None
    """None if it is absent or null."""

    def error(self, cause: str) -> InvalidInput:
        where = f" ({self.path})" if self.path else ""
        return InvalidInput(f"{self.source}, line {self.line}{where}: {cause}.")

    def entries(self, known: Collection[str] | None = None) -> dict[str, "YamlPart"]:
        """With `known`, each of those is in the result, and no other is allowed."""
        found: dict[str, YamlPart] = {}
        merged: dict[str, YamlPart] = {}
        for key, value in self._pairs():
            name = self._child("", key, key).text() or ""
            child = self._child(f".{name[:80]}", key, value)
            if key.tag == _MERGE:
                merged |= child._merged(self)
            elif name in found:
                raise child.error(f"{shown(name)} comes twice")
            elif known is not None and name not in known:
                raise child.error(f"{shown(name)} is not one of {', '.join(known)}")
            else:
                found[name] = child
        absent = {
            name: YamlPart(self.source, f"{self.path}.{name}".lstrip("."), self.line, None)
            for name in known or ()
        }
        return absent | merged | found

    def items(self) -> list["YamlPart"]:
        if self.node is None:
            return []
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error("expected a list, such as [a, b]")
        nodes = cast(list[yaml.Node], self.node.value)
        return [self._child(f"[{place}]", node, node) for place, node in enumerate(nodes)]

    def text(self) -> str | None:
        if self.node is not None and not isinstance(self.node, yaml.ScalarNode):
            raise self.error("expected one value, not a list or a mapping")
        text = None if self.node is None else cast(str, self.node.value)
        if text and text.encode(errors="replace").decode() != text:
            raise self.error("the text is not valid Unicode")
        return text

    def flag(self) -> bool:
        if (truth := _TRUTHS.get((self.text() or "false").lower())) is None:
            raise self.error(f"expected true or false, not {shown(self.text())}")
        return truth

    def _pairs(self) -> list[tuple[yaml.Node, yaml.Node]]:
        if self.node is not None and not isinstance(self.node, yaml.MappingNode):
            raise self.error("expected lines of the form `name: value`")
        return [] if self.node is None else self.node.value

    def _merged(self, parent: "YamlPart") -> dict[str, "YamlPart"]:
        if any(key.tag == _MERGE for key, _ in self._pairs()):
            raise self.error("a merged mapping cannot merge another")
        return YamlPart(self.source, parent.path, self.line, self.node).entries()

    def _child(self, step: str, named_by: yaml.Node, node: yaml.Node) -> "YamlPart":
        path, line = (self.path + step).lstrip("."), named_by.start_mark.line + 1
        return YamlPart(self.source, path, line, None if node.tag == _NULL else node)


def read_yaml(source: str, text: str) -> YamlPart:
    try:
        root: yaml.Node | None = cast(Any, yaml).compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        offset = getattr(error, "position", 0)
        line = mark.line + 1 if mark else text.count("\n", 0, offset) + 1
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        raise InvalidInput(f"{source}, line {line}: not valid YAML ({cause}).") from None
    return YamlPart(source, "", 1, root)
