"""What was released keeps working, and nothing becomes public by accident."""

import pytest
import surface

from hitherto import Memory, results


@pytest.fixture(scope="module")
def found():
    return surface.current()


def test_nothing_is_removed_or_narrowed(found):
    assert list(surface.broken(surface.recorded(), found)) == []


def test_whatever_is_new_was_recorded(found):
    recorded = surface.recorded()

    changed = sorted(part for part, traits in found.items() if traits != recorded.get(part))
    assert changed == [], "If these are meant to be public, run `python tests/support/surface.py`."


def test_every_type_that_a_method_returns_has_a_public_name(found):
    given = {
        trait.split()[-1]
        for part, traits in found.items()
        if part.startswith(("result ", "python Memory."))
        for trait in traits
        if trait.startswith("gives ")
    }
    others = {"None", "Self", "Decimal", "JsonValue", "AwareDatetime"}

    assert {name for name in given if name[0].isupper()} - others <= set(results.__all__)


def _renamed(self, question: str, *, top_k: int = 10) -> results.Searched: ...
def _required(self, query: str, *, top_k: int) -> results.Searched: ...
def _narrowed(self, query: str, *, as_of: str | None = None) -> results.Searched: ...
def _optional(self, query: str) -> results.Searched | None: ...


@pytest.mark.parametrize(
    ("search", "fault"),
    [
        (_renamed, "python Memory.search(query) is gone"),
        (_required, "python Memory.search now needs top_k"),
        (_narrowed, "python Memory.search(as_of) lost: takes datetime"),
        (_optional, "python Memory.search now gives None"),
    ],
)
def test_a_break_is_noticed(search, fault, monkeypatch):
    monkeypatch.setattr(Memory, "search", search)

    assert fault in surface.broken(surface.recorded(), surface.current(surface.python))


def test_widening_is_no_break():
    promised = {"limit": {"needs at most 100", "needs at least 1", "takes int"}}
    wider = {"limit": {"needs at most 1000", "takes int", "takes str"}, "offset": set()}

    assert list(surface.broken(promised, wider)) == []
    assert list(surface.broken({"limit": wider["limit"]}, promised)) == [
        "limit lost: takes str",
        "limit now needs at least 1",
        "limit now needs at most 100",
    ]
