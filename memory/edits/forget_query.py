"""Which facts a query means. Search always offers its best, however poor, so to be forgotten a
hit must also have each of the query's words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...events.claims import name_key
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import FactRow
from ...graph.snapshot import Snapshot
from ...language.english.terms import is_guess, terms, tokens

_POSSESSIVE = re.compile(r"(\w+)['’]s\b")
_NEAREST = 3


class Meant(NamedTuple):
    facts: list[str]
    notices: list[str]


def meant(graph: Snapshot, query: str, hits: Sequence[str], top_k: int) -> Meant:
    """`hits` are the ids of the facts that search found, best first."""
    rows = {fact.id: fact for fact in graph.having(FactRow, "id", hits)}
    facts = [rows[each] for each in hits if each in rows]
    names = {subject: _names(graph, subject) for subject in {fact.subject for fact in facts}}
    asked = {term for term in terms(query) if not is_guess(term)}
    if not asked or any(asked.issubset(terms(each)) for each in names.values()):
        return Meant([], ["Nothing matched: the query must say what to forget, beyond a name."])
    matching = [fact.id for fact in facts if _matches(fact, names[fact.subject], query, asked)]
    if not matching:
        nearest = "; ".join(f"{fact.id} ({fact.text})" for fact in facts[:_NEAREST])
        offer = f" The nearest, which you can forget by id: {nearest}" if facts else ""
        return Meant([], [f"Nothing matched: no current fact has all the query's words.{offer}"])
    more = ["More facts match than top_k allows. They stay."] if len(matching) > top_k else []
    return Meant(matching[:top_k], more)


def _matches(fact: FactRow, names: str, query: str, asked: set[str]) -> bool:
    # "Sam's manager" is not "Bo's manager is Sam", and search drops a name such as Will.
    owners = _words(" ".join([names, *_POSSESSIVE.findall(fact.text)]))
    is_theirs = _words(" ".join(_POSSESSIVE.findall(query))) <= owners
    said = " ".join([names, fact.attribute.replace("_", " "), fact.value, fact.text])
    return is_theirs and asked.issubset(terms(said))


def _names(graph: Snapshot, subject: str) -> str:
    roots = entity_keys(graph, [name_key(subject)]).values()
    return " ".join([subject, *with_aliases(graph, set(roots))])


def _words(text: str) -> set[str]:
    return {word for word, _, _ in tokens(text)}
