"""Episodes, facts and answers as a person reads them."""

from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel
from rich.table import Table

from .... import results
from . import edits, records
from .layout import (
    Cell,
    Part,
    diff_parts,
    episode_cell,
    fact_cell,
    fact_table,
    field_table,
    json_cell,
    next_page,
    period,
    rows_or,
    suggest,
    table,
    validity,
    when,
    window,
    with_details,
)


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case results.Table():
            return _rows(result)
        case results.Ingested():
            return _ingested(result)
        case results.ChatIngested():
            return _file_ingested(result)
        case results.BatchIngested():
            rows = [(item.id, item.status, item.error or "") for item in result.episodes]
            return rows_or("Nothing is pending or failed.", ("Episode", "Status", "Cause"), rows)
        case results.Retracted():
            changes = _titled(("Removed", result.removed), ("Reopened", result.reopened))
            return [f"Retracted at position {result.position}.", *changes]
        case results.Written():
            return [f"Done at position {result.position}."]
        case results.Extracted():
            return _extracted(result)
        case results.Searched():
            return _hits(result.results)
        case results.Asked():
            return _asked(result)
        case results.Facts():
            more = next_page(result.next)
            return [fact_table(result.facts), *more] if result.facts else ["No facts."]
        case results.Episodes():
            said = [(episode_cell(each), when(each.at)) for each in result.episodes]
            return [*rows_or("No episodes.", ("Episode", "Said"), said), *next_page(result.next)]
        case results.EpisodeDetail():
            fields = result.episode.model_dump(mode="json")
            return [field_table(fields), *_titled(("Facts", result.facts))]
        case results.History():
            return _history(result)
        case results.Why():
            return _why(result)
        case results.Diff():
            return [*diff_parts(result, "Nothing changed."), *_if_truncated(result.truncated)]
        case results.Entities():
            rows = [
                (each.name, ", ".join(each.aliases), str(each.current_facts), str(each.facts))
                for each in result.entities
            ]
            listed = rows_or("No entities.", ("Entity", "Aliases", "Current", "All facts"), rows)
            return [*listed, *_if_truncated(result.truncated)]
        case results.Aliases():
            rows = [(each.alias, each.entity) for each in result.aliases]
            return rows_or("No aliases.", ("Alias", "Entity"), rows)
        case _:
            return None


def _rows(result: results.Table) -> list[Part]:
    return rows_or("No rows.", result.columns, [list(map(json_cell, row)) for row in result.rows])


def _ingested(result: results.Ingested) -> Iterator[Part]:
    episode = result.episode
    yield f"Episode {episode.id} is stored at position {result.position} ({episode.status})."
    if episode.error:
        yield f"Its extraction failed: {episode.error} Try `{suggest('retry')}`."
    elif episode.status == "done" and not result.facts:
        yield "It states no fact. Search still finds its text."
    yield from _titled(("Facts", result.facts), ("Superseded", result.superseded))
    yield from _titled(("Now in doubt", result.doubted))
    yield from records.changes(result.changed)
    yield from records.set_aside("Unmapped", result.unmapped)
    yield from records.set_aside("Rejected", result.rejected)


def _file_ingested(result: results.ChatIngested) -> Iterator[Part]:
    yield (
        f"Episodes added: {result.added}. Already stored: {result.already_stored}. "
        f"Position: {result.position}."
    )
    if result.failed:
        yield f"Extractions failed: {result.failed}. `{suggest('retry')}` tries them again."


def _extracted(result: results.Extracted) -> Iterator[Part]:
    rows = [
        (claim.text, claim.subject, claim.attribute, _change(claim), _timing(claim))
        for claim in result.claims
    ]
    yield from rows_or("No claims.", ("Claim", "Subject", "Attribute", "Value", "When"), rows)
    yield from records.extracted(result.records)
    yield from records.set_aside("Unmapped", result.unmapped)
    yield from records.set_aside("Rejected", result.rejected)
    dates = [
        (date.text, when(date.start), when(date.end), "ambiguous" if date.ambiguous else "")
        for date in result.dates
    ]
    if dates:
        yield table(("Date", "Start", "End", ""), dates)


def _change(claim: results.Claim) -> str:
    return f"{claim.mode} {'not ' if claim.polarity == 'negative' else ''}{claim.value}"


def _timing(claim: results.Claim) -> str:
    start = claim.valid_from and f"from {when(claim.valid_from)}"
    end = claim.valid_to and f"until {when(claim.valid_to)}"
    return " ".join(filter(None, (start, end, claim.happened and period(claim.happened))))


def _hits(hits: Sequence[results.Hit]) -> list[Part]:
    def cells(hit: results.Hit) -> tuple[Cell, Cell]:
        if isinstance(hit, results.FactHit):
            return fact_cell(hit), window(hit)
        if isinstance(hit, results.EpisodeHit):
            return episode_cell(hit), f"said {when(hit.at)}"
        return with_details(hit.text, [f"record {hit.id}"]), validity(hit)

    rows = [(f"{hit.score:.2f}", *cells(hit)) for hit in hits]
    return rows_or("Nothing found.", ("Score", "Memory", "Valid"), rows)


def _asked(result: results.Asked) -> Iterator[Part]:
    if result.found is None:
        yield from _hits(result.evidence)
        return
    yield result.answer or "Memory does not hold the answer."
    if result.table:
        yield f"Query: {result.query}"
        yield from _rows(result.table)
    if cited := [hit for hit in result.evidence if hit.id in result.citations]:
        yield from _hits(cited)


def _history(result: results.History) -> Iterator[Part]:
    if not result.facts:
        yield f"Nothing is known of {result.name}. `{suggest('entities')}` lists the names."
        return
    also = f" (also {', '.join(result.aliases)})" if result.aliases else ""
    yield fact_table(result.facts, result.name + also)
    yield from _if_truncated(result.truncated)


def _why(result: results.Why) -> Iterator[Part]:
    def said(title: str, evidence: Sequence[results.Source]) -> Table:
        rows = ((episode_cell(e.episode, e.words), when(e.episode.at)) for e in evidence)
        return table(("Words", "Said"), rows, title)

    yield fact_table([result.fact])
    yield said("Because", result.sources)
    successor = [result.superseded_by] if result.superseded_by else []
    yield from _titled(("It replaced", result.supersedes), ("It was replaced by", successor))
    if result.ended_by:
        yield said("It was ended by", [result.ended_by])
    if result.doubted_by:
        rows = ((episode_cell(each), when(each.at)) for each in result.doubted_by)
        yield table(("Words", "Said"), rows, "It may have been replaced by")
    yield from edits.edit_table(result.edits, "Edits behind this")


def _titled(*groups: tuple[str, Sequence[results.Fact]]) -> list[Part]:
    return [fact_table(facts, title) for title, facts in groups if facts]


def _if_truncated(truncated: bool) -> list[Part]:
    return ["There are more: raise --limit."] if truncated else []
