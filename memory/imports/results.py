"""What an import returns."""

from typing import Literal

from pydantic import Field

from ..views.results import Written

Product = Literal["hitherto", "openclaw-supermemory", "chatgpt", "claude", "mem0"]


class Imported(Written):
    product: Product
    added: int = Field(description="Episodes.")
    already_stored: int = Field(description="Episodes of an earlier import, erased ones included.")
    failed: int = Field(description="Episodes that are stored but whose extraction failed.")
    aliases: int = Field(description="How many were added from another product.")
    digest: str = Field(description="Of the namespace afterwards.")
    notices: list[str]
