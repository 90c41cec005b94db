"""What a dream proposes, and how it runs."""

import logging
import threading
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from datetime import time as clock
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_claude import answer, failure

from hitherto import Conflict, Memory
from hitherto.events.times import to_micros
from hitherto.events.types import NamespaceFrozen
from hitherto.graph.rows import FactRow, is_derived
from hitherto.language.wording import plans
from hitherto.memory.core import options
from hitherto.memory.dreams import nightly
from hitherto.memory.dreams import run as running
from hitherto.runtime.errors import Unavailable

MAY, AUGUST = "2025-05-01", "2025-08-02"
PLANNED = "Nia had planned to go to Porto in July 2025."


def when(memory):
    return datetime(2025, 3, 1, tzinfo=UTC) + timedelta(hours=memory.digest().position)


def say(memory, *texts):
    return [memory.ingest(text, speaker="Nia", at=when(memory)) for text in texts][-1]


def state(memory, subject, attribute, value, **more):
    claim = {"subject": subject, "attribute": attribute, "value": value, **more}
    return memory.ingest("Noted.", claims=[claim], at=when(memory))


def texts(memory, **view):
    return sorted(fact.text for fact in memory.facts(**view).facts)


def made(dreamt):
    return [(edit.kind, edit.status) for edit in dreamt.edits]


def afresh(memory, now=None):
    """What a dream would propose if it looked at every fact again."""
    opening = running.first_input

    def everything(engine, graph, now):
        facts = [fact for fact in graph.select(FactRow) if not is_derived(fact)]
        return replace(opening(engine, graph, now), changed=facts)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "first_input", everything)
        return memory.dream(dry_run=True, now=now).edits


def test_a_dream_merges_rewrites_and_derives_and_can_be_undone(backend, memory):
    say(memory, "I like hiking.", "I love to hike.", "I'm going to Porto in July.")
    say(memory, "My mother is Ruth.", "Ruth's mother is Ida.", "I like cats.", "I like dogs.")
    before = memory.digest()

    preview = memory.dream(dry_run=True, now=AUGUST)
    assert memory.digest() == before
    dreamt = memory.dream(now=AUGUST)

    assert [(e.kind, e.before, e.after) for e in preview.edits] == [
        (e.kind, e.before, e.after) for e in dreamt.edits
    ]
    assert dreamt.position == before.position + 1
    assert {fact.text: fact.inferred for fact in memory.facts().facts} == {
        "Nia likes hiking.": False,
        "Nia likes cats.": False,
        "Nia likes dogs.": False,
        PLANNED: True,
        "Nia's mother is Ruth.": False,
        "Ruth's mother is Ida.": False,
        "Ida is Nia's grandmother.": True,
    }
    assert memory.dream(now=AUGUST).edits == afresh(memory, AUGUST) == []
    memory.revert(dreamt.id)
    assert memory.digest().digest == before.digest
    assert memory.dream(now=AUGUST).edits == []


def test_one_run_follows_a_merge_of_names_through_to_the_facts(memory):
    state(memory, "José Lima", "favourite_colour", "the grey of slate")
    state(memory, "Jose Lima", "favorite color", "gray of slate")
    state(memory, "Jose Lima", "likes", "hiking", mode="add")
    state(memory, "José Lima", "enjoys", "to hike", mode="add")

    kinds = [edit.kind for edit in memory.dream().edits]

    assert kinds == ["merge_entities", "merge_attributes", "merge_facts", "merge_facts"]
    assert [len(fact.sources) for fact in memory.facts(all=True).facts] == [2, 2]


def test_a_merged_value_keeps_its_first_date_and_its_fuller_words(memory):
    first = state(memory, "Nia", "home", "Berlin").facts[0]
    state(memory, "Nia", "home", "Berlin, Germany")
    memory.dream()

    [fact] = memory.facts(all=True).facts
    assert (fact.text, fact.valid_from) == ("Nia's home is Berlin, Germany.", first.valid_from)


@pytest.mark.parametrize(
    "difference",
    [
        {"subject": "Bo"},
        {"polarity": "negative"},
        {"valid_from": "2025-01-01"},
        {"valid_to": "2025-06-01"},
        {"text": "Nia loves to hike on 2 days a week."},
        {"text": "Nia loves to hike in winter."},
    ],
    ids=str,
)
def test_a_difference_vetoes_a_merge(memory, difference):
    claim = {"subject": "Nia", "attribute": "likes", "mode": "add"}
    state(memory, **claim, value="hiking", valid_from="2024-06-01")
    state(memory, **claim | difference, value="to hike")

    assert memory.dream().edits == []


def test_a_value_that_came_back_does_not_merge_across_the_one_between(memory):
    for home in ("Berlin", "Oslo", "Berlin, Germany"):
        state(memory, "Nia", "home", home)

    assert memory.dream().edits == []


def test_namesakes_whose_facts_disagree_wait_for_review(memory):
    state(memory, "René Roy", "home", "Lyon")
    state(memory, "Rene Roy", "home", "Perth")

    assert made(memory.dream()) == [("merge_entities", "proposed")]
    assert len(texts(memory)) == 2


def test_a_first_name_waits_for_review_and_needs_a_single_full_name(memory):
    for name in ("Sara", "Sara Kim", "Tom", "Tom Ito", "Tom Roy"):
        state(memory, name, "desk", f"by {name}")

    assert [(e.before, e.status) for e in memory.dream().edits] == [("Sara | Sara Kim", "proposed")]


@pytest.mark.parametrize(("phone", "merged"), [("555 0100", True), ("a Fairphone", False)])
def test_synonymous_attributes_merge_if_their_values_are_of_one_kind(memory, phone, merged):
    state(memory, "Bo", "phone", phone)
    state(memory, "Nia", "phone number", "555 0199")

    assert made(memory.dream()) == [("merge_attributes", "applied")] * merged


@pytest.mark.parametrize("caller", [False, True])
def test_a_plan_is_rewritten_by_the_first_dream_after_its_date(memory, caller):
    if caller:
        state(memory, "Nia", "trip", "Porto", text="Nia is going to Porto in July.")
    else:
        say(memory, "I'm going to Porto in July.")

    assert memory.dream(now=MAY).edits == memory.dream(now="2025-07-30").edits == []
    assert [edit.after for edit in memory.dream(now=AUGUST).edits] == [PLANNED]


@pytest.mark.parametrize(
    "news", ["I can't wait to see it!", "doc says stay put", "Finalement, on reste à la maison."]
)
def test_no_dream_says_that_a_plan_took_place_whatever_was_said_since(memory, news):
    say(memory, "I'm going to Porto in July.", news)

    assert [edit.after for edit in memory.dream(now=AUGUST).edits] == [PLANNED]


def test_a_plan_that_was_ended_is_not_rewritten_until_that_is_retracted(memory):
    [plan] = say(memory, "I'm going to Porto in July.").facts
    off = state(memory, plan.subject, plan.attribute, plan.value, mode="end")
    assert memory.dream(now=AUGUST).edits == []

    memory.retract(off.episode.id)

    assert made(memory.dream(now=AUGUST)) == [("rewrite", "applied")]


def test_the_same_words_a_year_later_are_another_plan(memory):
    say(memory, "I'm going to Porto in July.")
    memory.dream(now=AUGUST)
    memory.ingest("I'm going to Porto in July.", speaker="Nia", at="2026-03-01")
    assert memory.dream(now="2026-03-02").edits == []

    memory.dream(now="2026-08-02")

    assert texts(memory) == [PLANNED, PLANNED.replace("2025", "2026")]


@pytest.fixture
def asserted(memory, monkeypatch):
    """A stored dream that says that the trip took place."""
    say(memory, "I'm going to Porto in July.")
    with monkeypatch.context() as patch:
        patch.setattr(plans, "_as_planned", lambda *given: "went")
        memory.dream(now=AUGUST)
    assert texts(memory) == ["Nia went to Porto in July 2025."]
    return memory.position().position


def test_the_next_night_rewords_a_stored_assertion_and_that_can_be_undone(memory, asserted):
    nightly.dream_everywhere(
        memory._engine, memory._engine.dreamer, date(2025, 9, 1), threading.Event()
    )

    assert texts(memory) == [PLANNED]
    assert memory.dream().edits == []
    memory.revert("night-2025-09-01")
    assert memory.dream().edits == []
    assert texts(memory) == texts(memory, known_at=asserted) == ["Nia went to Porto in July 2025."]


@pytest.mark.parametrize("last_word", ["pin", "rewrite"])
def test_an_assertion_that_somebody_stands_by_is_left(memory, asserted, last_word):
    [fact] = memory.facts().facts
    if last_word == "pin":
        memory.pin(fact.id)
    else:
        memory.edit([{"kind": "rewrite", "facts": [fact.id], "text": "Nia did go to Porto."}])

    assert memory.dream(now=AUGUST).edits == []


def test_a_callers_undated_plan_is_not_left_in_the_past_when_it_is_made_again(memory):
    claim = {"subject": "Nia", "attribute": "trip", "value": "Porto"}
    claim["text"] = "Nia is going to Porto in July."
    for year in (2025, 2026):
        memory.ingest("Noted.", claims=[claim], at=f"{year}-03-01")
        memory.dream(now=AUGUST if year == 2025 else "2026-03-02")

    assert texts(memory) == [claim["text"]]


@pytest.mark.parametrize(
    ("news", "stands"),
    [
        ("Ida isn't my grandma.", False),
        ("I don't have a grandmother.", False),
        ("I don't like Ida.", True),
    ],
)
def test_a_derived_fact_falls_to_its_denial_until_that_is_retracted(memory, news, stands):
    say(memory, "My mother is Ruth.", "Ruth's mother is Ida.")
    memory.dream()
    denial = say(memory, news)
    memory.dream()
    assert ("Ida is Nia's grandmother." in texts(memory)) == stands

    memory.retract(denial.episode.id)
    memory.dream()
    assert "Ida is Nia's grandmother." in texts(memory)


def test_a_derived_fact_follows_its_premises(memory):
    for city, country in (("Lyon", "France"), ("Graz", "Austria")):
        state(memory, city, "location", country)
    memory.dream()
    say(memory, "I live in Lyon.")
    memory.dream()
    assert "Nia lives in France." in texts(memory)

    say(memory, "I live in Graz now.")
    assert "Nia lives in France." not in texts(memory)
    assert [edit.after for edit in memory.dream().edits] == ["Nia lives in Austria."]


def test_what_was_stated_or_denied_is_not_derived(memory):
    say(memory, "My mother is Ruth.", "Ruth's mother is Ida.")
    state(memory, "Nia", "grandmother", "Ida", polarity="negative")

    assert memory.dream().edits == []


def test_a_refused_change_does_not_return_by_way_of_other_claims(memory):
    sentences = ["I like hiking.", "I love to hike.", "I'm going to Porto in July."]
    sentences += ["My mother is Ruth.", "Ruth's mother is Ida."]
    episodes = [say(memory, sentence).episode.id for sentence in sentences]
    dreamt = memory.dream(now=AUGUST)
    memory.revert(dreamt.id)
    say(memory, *sentences)
    for episode in episodes:
        memory.retract(episode)

    assert len(dreamt.edits) == 3
    assert memory.dream(now=AUGUST).edits == []


def test_a_refused_merge_does_not_return_by_way_of_a_third_name(memory):
    state(memory, "Acme Corp", "desk", "1")
    state(memory, "Acme Corp.", "desk", "2")
    memory.revert(memory.dream().id)
    state(memory, "Acme Corporation", "size", "3")

    assert len(memory.dream().edits) == 1
    assert len(texts(memory)) == 3
    assert afresh(memory) == []


def test_pinned_facts_are_left_until_they_are_unpinned(memory):
    pinned = [say(memory, t).facts[0].id for t in ("I like hiking.", "I'm going to Porto in July.")]
    say(memory, "I love to hike.")
    for fact in pinned:
        memory.pin(fact)
    assert memory.dream(now=AUGUST).edits == []

    for fact in pinned:
        memory.unpin(fact)
    assert len(memory.dream(now=AUGUST).edits) == 2


@pytest.mark.parametrize(
    ("pairs", "share", "held"), [(10, 0.5, False), (11, 0.5, True), (11, 1, False)]
)
def test_a_dream_that_would_change_too_much_waits_whole(open_memory, pairs, share, held):
    memory = open_memory(dream_share=share)
    for number in range(pairs):
        state(memory, f"p{number}", "home", "Graz")
        state(memory, f"p{number}", "home", "Graz, Austria")

    dreamt = memory.dream()

    assert made(dreamt) == [("merge_facts", "proposed" if held else "applied")] * pairs
    assert ("22 of 22" in (dreamt.held or "")) == held
    assert afresh(memory) == []
    memory.approve(dreamt.id)
    assert len(texts(memory, all=True)) == pairs


def test_an_excluded_namespace_is_refused(memory):
    options.change(memory._engine.namespace("default"), {"dreaming": False})

    with pytest.raises(Conflict, match="excluded"):
        memory.dream()


def during_the_next_dream(monkeypatch, act):
    finish = running._Rounds.finish

    def interrupted(run):
        monkeypatch.setattr(running._Rounds, "finish", finish)
        finish(run)
        act()

    monkeypatch.setattr(running._Rounds, "finish", interrupted)


def test_of_two_dreams_at_once_one_lands(backend, memory, open_memory, monkeypatch):
    say(memory, "I like hiking.", "I love to hike.")
    during_the_next_dream(monkeypatch, open_memory().dream)

    with pytest.raises(Conflict, match="Nothing was written"):
        memory.dream()
    assert len(memory.dreams().dreams) == len(memory.edits().edits) == 1


def test_a_write_during_a_dream_is_left_for_the_next(memory, monkeypatch):
    say(memory, "I like hiking.")
    during_the_next_dream(monkeypatch, lambda: say(memory, "I love to hike."))

    assert memory.dream().edits == []
    assert made(memory.dream()) == [("merge_facts", "applied")]


STEPS = st.lists(
    st.none()
    | st.tuples(
        st.sampled_from(["Zoë Ray", "Zoe Ray", "Dr Zoe Ray", "Zoe", "Bo"]),
        st.sampled_from(
            [
                *(
                    (a, v)
                    for a in ("likes", "enjoys")
                    for v in ("hiking", "to hike", "dog", "dogs")
                ),
                *(("home", value) for value in ("Graz", "Graz, Austria", "Oslo")),
                *((a, v) for a in ("colour", "color") for v in ("grey", "gray")),
                *(("mother", value) for value in ("Zoe Ray", "Bo", "Ida")),
            ]
        ),
        st.sampled_from(["add", "add", "set", "set", "end"]),
    ),
    min_size=8,
    max_size=30,
)


@settings(max_examples=40)
@given(STEPS)
def test_one_run_leaves_nothing_for_a_look_at_everything(tmp_path_factory, steps):
    with Memory(tmp_path_factory.mktemp("dream"), embeddings="none", dream_share=1) as memory:
        for step in [*steps, None]:
            if step:
                state(memory, step[0], *step[1], mode=step[2])
            else:
                memory.dream()
        assert afresh(memory) == []


def test_each_night_dreams_once_wherever_there_is_work(memory, open_memory, monkeypatch, caplog):
    names = ["busy", "excluded", "frozen", "failing", "idle", "planned"]
    for name in names:
        say(memory.in_namespace(name), "I like hiking.", "I love to hike.")
    say(memory.in_namespace("planned"), "I'm going to Porto in July.")
    for name in ("idle", "planned"):
        memory.in_namespace(name).dream(now=MAY)
    options.change(memory._engine.namespace("excluded"), {"dreaming": False})
    memory._engine.journal.append("frozen", [NamespaceFrozen(source="busy")])

    def dream(dreamer, namespace, *more):
        if namespace.name == "failing":
            raise Unavailable("The disk is full.")
        return real(dreamer, namespace, *more)

    real = running.Dreamer.dream
    monkeypatch.setattr(running.Dreamer, "dream", dream)
    for server in (memory, open_memory()):
        nightly.dream_everywhere(
            server._engine, server._engine.dreamer, date(2025, 9, 1), threading.Event()
        )
        say(memory.in_namespace("busy"), "I like tea.")

    runs = {name: [run.id for run in memory.in_namespace(name).dreams().dreams] for name in names}
    assert [name for name in names if "night-2025-09-01" in runs[name]] == ["busy", "planned"]
    assert len(runs["busy"]) == 1
    errors = [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]
    assert len(errors) == 2
    assert all("failing" in error and "disk" in error for error in errors)


@pytest.mark.parametrize(("started", "runs"), [(-0.2, ["night-2031-07-02"]), (1, [])])
def test_a_server_dreams_at_the_hour_and_does_not_make_up_for_it(
    open_memory, monkeypatch, started, runs
):
    memory = open_memory(dream_at="3:00", timezone="Asia/Tokyo")
    say(memory, "I like hiking.")
    hour = to_micros(datetime(2031, 7, 1, 18, tzinfo=UTC))
    elapsed = [started]

    class Until(threading.Event):
        def wait(self, timeout=None):
            elapsed[0] += timeout
            return elapsed[0] > 3_600

    monkeypatch.setattr(memory._engine, "now", lambda: hour + round(elapsed[0] * 1e6))
    memory.dream_nightly(until=Until())

    assert [run.id for run in memory.dreams().dreams] == runs


@pytest.mark.parametrize("first", [date(2026, 3, 28), date(2026, 10, 24)])
def test_a_change_of_the_clocks_neither_skips_nor_repeats_a_night(first):
    zone, nights = ZoneInfo("Europe/Paris"), []
    after = to_micros(datetime.combine(first, clock(0), zone))
    for _ in range(3):
        nights.append(nightly.next_night(after, clock(2, 30), zone))
        after = to_micros(nights[-1])

    assert [night.date() - first for night in nights] == [timedelta(days) for days in range(3)]


def conclusion(**changes):
    text = "Nia works in Graz."
    fields = {"subject": "Nia", "attribute": "workplace", "value": "Graz", "text": text}
    return fields | {"premises": [0, 1], "category": "person", "confidence": 0.9} | changes


def test_claude_derives_what_passes_the_checks(claude, memory):
    state(memory, "Nia", "employer", "Fenwick")
    state(memory, "Fenwick", "only office", "Graz")
    faulty = [
        conclusion(premises=[0, 7]),
        conclusion(premises=[1, 1]),
        conclusion(subject="Bo"),
        conclusion(value="Vienna", text="Nia works in Vienna."),
        conclusion(text="Nia works in Graz on 3 days."),
        conclusion(text="Fenwick's only office is Graz."),
        conclusion(confidence=4),
    ]
    claude.queue(answer({"conflicts": []}), answer({"conclusions": [*faulty, conclusion()]}))

    dreamt = memory.dream()

    assert [(e.kind, e.after) for e in dreamt.edits] == [("derive", "Nia works in Graz.")]
    assert dreamt.notices == ["7 of the model's suggestions failed the checks and were left out."]
    assert dreamt.usage.input_tokens > 0 < dreamt.usage.output_tokens
    [entry] = memory._engine.journal.read("default", dreamt.position - 1, dreamt.position)
    assert entry.events[0].usage == dreamt.usage
    assert "Fenwick" not in claude.requests[0].system
    assert memory.dream().edits == []
    assert len(claude.requests) == 2


@pytest.mark.parametrize(
    ("wording", "taken"),
    [
        ("Nia's home is in Graz, Austria.", True),
        ("Nia's home is Linz, Austria.", False),
        ("Nia's home is Graz, Austria, with Bo.", False),
        ("Nia's home is not Graz, Austria.", False),
    ],
)
def test_claude_may_reword_but_not_change_what_is_said(claude, memory, wording, taken):
    state(memory, "Nia", "home", "Graz")
    state(memory, "Nia", "home", "Graz, Austria")
    claude.queue(answer({"wordings": [{"index": 0, "text": wording}]}))

    memory.dream()

    assert texts(memory) == [wording if taken else "Nia's home is Graz, Austria."]


@pytest.mark.parametrize("now", [MAY, AUGUST])
def test_claude_is_shown_no_plan_to_reword_or_to_conclude_from(claude, memory, now):
    state(memory, "Nia", "trip", "Porto", text="Nia is going to Porto in July.")
    state(memory, "Nia", "home", "Graz")
    claude.queue(answer({"conflicts": []}))

    assert made(memory.dream(now=now)) == [("rewrite", "applied")] * (now == AUGUST)
    assert ["conflict" in request.system for request in claude.requests] == [True]


def test_a_failure_of_claude_is_a_notice(claude, memory):
    state(memory, "Nia", "trip", "Porto", text="Nia is going to Porto in July.")
    state(memory, "Nia", "home", "Graz")
    state(memory, "Nia", "employer", "Fenwick")
    claude.queue(failure(529))

    dreamt = memory.dream(now=AUGUST)

    assert made(dreamt) == [("rewrite", "applied")]
    assert ["overloaded" in notice for notice in dreamt.notices] == [True]
    assert len(claude.requests) == 1
