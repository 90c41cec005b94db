"""Whether a claim's attribute plainly means a name in a schema."""

import re

from .attributes import ATTRIBUTES

SAME, PARAPHRASE = 2, 1
_NAMING = {"name", "title"}


def words_in(name: str) -> list[str]:
    """Of `jobTitle`, `job_title` and `Job title` alike."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def likeness(attribute: str, name: str) -> int:
    """`SAME`, `PARAPHRASE`, or 0."""
    spoken, written = (" ".join(words_in(each)) for each in (attribute, name))
    if spoken == written:
        return SAME
    known = ATTRIBUTES.get(written)
    return PARAPHRASE if known and known == ATTRIBUTES.get(spoken) else 0


def holds_its_name(field: str, owner: str) -> bool:
    """`name`, `full_name` and a company's `company_name` do; `manager_name` does not."""
    *first, last = words_in(field) or [""]
    return last in _NAMING and first in ([], ["full"], ["display"], words_in(owner))
