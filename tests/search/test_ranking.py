"""The ranking of episodes in a namespace of some size."""

from unittest import mock

import pytest

from hitherto.search.ranking import scores, shortlist, weights
from hitherto.search.ranking.query import MANY_EPISODES


def turn(text, session, speaker="Dana", at="2025-03-10", **rest):
    return {"text": text, "session": session, "speaker": speaker, "at": at, "claims": [], **rest}


def found(memory, question, **options):
    return [(hit.id, hit.score) for hit in memory.search(question, **options).results]


def ids(memory, question, **options):
    return [id for id, _ in found(memory, question, **options)]


@pytest.fixture
def busy(memory):
    speakers = ("Dana", "Omar")
    filler = range(MANY_EPISODES)
    memory.ingest_batch(
        [turn(f"Lovely weather, day {n}.", "chat", speakers[n % 2]) for n in filler]
    )
    return memory


@pytest.mark.parametrize("table", [weights.HYBRID, weights.KEYWORDS_ONLY])
def test_a_better_match_never_counts_against_a_turn(table):
    matching = [name for name in table if name.startswith(("keywords", "coverage", "meaning"))]
    assert min(table[name] for name in matching) > 0


def test_of_like_turns_the_newer_leads_even_past_those_that_are_spread(busy):
    years = range(2024, 2024 - scores._MAX_SPREAD_TURNS - 10, -1)
    busy.ingest_batch(
        [turn("I sold a kayak.", f"s{y}", at=f"{y}-01-01", id=f"y{y}") for y in years]
    )
    assert ids(busy, "kayak", top_k=len(years)) == [f"y{year}" for year in years]


def test_one_conversation_does_not_take_every_place(busy):
    crowd = [turn("Kayak " + "and paddle " * n, "lake", id=f"lake{n}") for n in range(1, 5)]
    busy.ingest_batch([*crowd, turn("Kayak " + "and paddle " * 5, "sea", id="sea")])
    with mock.patch.object(weights, "KEYWORDS_ONLY", {"keywords": 1.0}):
        assert ids(busy, "kayak")[:3] == ["lake1", "sea", "lake2"]


def test_later_turns_change_no_past_score(busy):
    asked = turn("Did you buy the kayak?", "lake", "Omar")
    position = busy.ingest_batch([asked, turn("Yes, a red kayak, last week.", "lake")]).position
    options = {"as_of": "2025-06-01", "known_at": position}
    before = found(busy, "When did Dana buy a kayak?", **options)
    busy.ingest_batch([turn("The kayak leaks.", "lake", "Omar"), turn("Kayak!", "sea")])
    assert len(before) == 2
    assert found(busy, "When did Dana buy a kayak?", **options) == before


@pytest.mark.parametrize(
    ("question", "embedded"),
    [
        ("Where does Dana keep her kayak?", "Where do I keep my kayak?"),
        ("What is Dana's job?", "What is my job?"),
        ("What did Omar lend Dana’s brother?", "What did I lend your brother?"),
        ("Which films have Dana and Omar seen?", "Which films have we seen?"),
        ("What did I lend Omar?", "What did I lend ?"),
        ("Where is his kayak?", "Where is his kayak?"),
    ],
)
def test_a_question_is_embedded_as_its_subject_would_ask_it(busy, question, embedded):
    with mock.patch.object(shortlist, "find_signals", wraps=shortlist.find_signals) as spy:
        busy.search(question)
    assert spy.call_args.args[1].passages == [embedded]
