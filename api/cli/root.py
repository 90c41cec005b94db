"""The top of the command: how its help is laid out, and what a misplaced flag is told."""

from textwrap import fill
from typing import Any

import typer
from typer.core import TyperGroup

from ...memory.settings import Settings

_SETTINGS = (
    "Each goes before the command, as in `hitherto --timezone Asia/Tokyo facts`, or in a variable "
    "such as HITHERTO_TIMEZONE. `hitherto init` writes a config.yaml that explains them all."
)


class Root(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        self.format_commands(ctx, formatter)
        options = [each for each in self.get_params(ctx) if each.name not in Settings.model_fields]
        with formatter.section("Options"):
            formatter.write_dl([each.get_help_record(ctx) for each in options])
        with formatter.section("Settings"):
            formatter.write_text(_SETTINGS)
            formatter.write_paragraph()
            flags = sorted(each.opts[0] for each in self.params if each not in options)
            # Wrapping would cut a flag at a hyphen.
            lines = fill(" ".join(flags), formatter.width - 2, break_on_hyphens=False)
            formatter.write_text(f"\b\n{lines}")

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            error.message = error.message.removeprefix("Value error, ")
            flag = getattr(error, "option_name", None)
            is_unknown = hasattr(error, "possibilities")
            if is_unknown and any(flag in each.opts for each in self.params):
                ctx.fail(f"{flag} goes before the command: hitherto {flag} ... COMMAND")
            raise
