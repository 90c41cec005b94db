"""The kernel's rules, one named case each."""

from itertools import permutations

import pytest
from histories import Said, day, read_dated

from hitherto.language.local import LocalExtractor
from hitherto.memory.core import episodes


@pytest.fixture
def say(memory):
    def say(at, value, role="user", subject="Ada", attribute="home", **claim):
        claims = [{"subject": subject, "attribute": attribute, "value": value, **claim}]
        at = f"2025-{at}"
        for bound in ("valid_from", "valid_to"):
            if bound in claim:
                claims[0][bound] = f"2025-{claim[bound]}"
        return memory.ingest(f"About {value}.", at=at, role=role, claims=claims)

    return say


@pytest.fixture
def windows(memory):
    def spelled(moment):
        return moment and moment.strftime("%m-%d" if moment.hour == 0 else "%m-%dT%H")

    def windows():
        facts = sorted(memory.facts(all=True).facts, key=lambda f: (f.valid_from, f.value))
        return [
            (
                ("not " if fact.polarity == "negative" else "") + fact.value,
                spelled(fact.valid_from),
                spelled(fact.valid_to),
            )
            for fact in facts
        ]

    return windows


def test_a_set_closes_the_one_before_and_says_so(say, windows):
    old = say("01-01", "Oslo").facts[0]
    result = say("03-01", "Lima")

    assert windows() == [("Oslo", "01-01", "03-01"), ("Lima", "03-01", None)]
    assert [fact.id for fact in result.superseded] == result.facts[0].supersedes == [old.id]
    assert result.superseded[0].superseded_by == result.facts[0].id


def test_a_b_a_is_three_windows(say, windows):
    for at, city in (("01-01", "Oslo"), ("02-01", "Lima"), ("03-01", "Oslo")):
        say(at, city)

    assert windows() == [
        ("Oslo", "01-01", "02-01"),
        ("Lima", "02-01", "03-01"),
        ("Oslo", "03-01", None),
    ]


def test_a_repeat_in_any_spelling_is_one_more_source(say, memory):
    first = say("01-01", "Zoë's flat")
    again = say("02-01", " ZOE\u0308'S  flat", subject="ada", attribute="HOME")

    (fact,) = memory.facts(all=True).facts
    assert fact.id == first.facts[0].id
    assert fact.sources == [first.episode.id, again.episode.id]


def test_a_late_message_takes_its_place_in_the_past(say, windows):
    say("01-01", "Oslo")
    say("05-01", "Oslo")
    say("03-01", "Lima")

    assert windows() == [
        ("Oslo", "01-01", "03-01"),
        ("Lima", "03-01", "05-01"),
        ("Oslo", "05-01", None),
    ]


def test_an_earlier_claim_gives_its_id_and_the_old_id_still_resolves(say, memory):
    later = say("05-01", "Oslo").facts[0]
    earlier = say("01-01", "Oslo").facts[0]

    assert earlier.id != later.id
    assert memory.why(later.id).fact.id == earlier.id


def test_similar_values_are_different_values(say, windows):
    say("01-01", "10 mg")
    say("02-01", "20 mg")

    assert windows() == [("10 mg", "01-01", "02-01"), ("20 mg", "02-01", None)]


def test_an_add_closes_nothing_and_a_set_closes_no_add(say, windows):
    say("01-01", "Oslo")
    say("02-01", "Cabin", mode="add")
    say("03-01", "Lima")

    assert windows() == [
        ("Oslo", "01-01", "03-01"),
        ("Cabin", "02-01", None),
        ("Lima", "03-01", None),
    ]


def test_an_end_closes_only_the_value_that_it_names(say, windows):
    say("01-01", "Oslo")
    say("01-01", "Cabin", mode="add")
    say("02-01", "Lima", mode="end")
    result = say("03-01", "cabin", mode="end")

    assert windows() == [("Cabin", "01-01", "03-01"), ("Oslo", "01-01", None)]
    assert [(fact.status, fact.superseded_by) for fact in result.superseded] == [("ended", None)]


def test_an_end_with_no_value_closes_all(say, windows):
    say("01-01", "Oslo")
    say("01-01", "Cabin", mode="add")
    say("03-01", None, mode="end", valid_to="02-01")

    assert windows() == [("Cabin", "01-01", "02-01"), ("Oslo", "01-01", "02-01")]


@pytest.mark.parametrize("mode", ["set", "add"])
def test_a_denial_is_a_fact_until_the_value_is_asserted_again(say, windows, mode):
    say("01-01", "Oslo", mode=mode)
    say("02-01", "Oslo", polarity="negative")
    say("03-01", "Oslo", mode=mode)

    assert windows() == [
        ("Oslo", "01-01", "02-01"),
        ("not Oslo", "02-01", "03-01"),
        ("Oslo", "03-01", None),
    ]


def test_denying_another_value_closes_nothing(say, windows):
    say("01-01", "Oslo")
    say("02-01", "Lima", polarity="negative")

    assert windows() == [("Oslo", "01-01", None), ("not Lima", "02-01", None)]


def test_a_set_with_an_end_interrupts_and_the_value_resumes(say, windows, memory):
    first = say("01-01", "Oslo")
    say("03-01", "Lima", valid_to="04-01")

    assert windows() == [
        ("Oslo", "01-01", "03-01"),
        ("Lima", "03-01", "04-01"),
        ("Oslo", "04-01", None),
    ]
    assert memory.facts().facts[0].sources == [first.episode.id]


def test_a_value_does_not_resume_between_two_interruptions_that_touch(say, windows):
    say("01-01", "Oslo")
    say("03-01", "Lima", valid_to="04-01")
    say("04-01", "Pune", valid_to="05-01")

    assert [value for value, _, _ in windows()] == ["Oslo", "Lima", "Pune", "Oslo"]


def test_giving_the_current_value_an_end_ends_it(say, windows):
    say("01-01", "Oslo")
    say("03-01", "Oslo", valid_to="04-01")

    assert windows() == [("Oslo", "01-01", "04-01")]


def test_moved_today_beats_the_address_given_that_morning(say, windows):
    say("03-01T09:00", "Oslo")
    result = say("03-01T15:00", "Lima", valid_from="03-01")

    assert windows() == [("Lima", "03-01", None), ("Oslo", "03-01T09", "03-01T09")]
    assert [fact.value for fact in result.superseded] == ["Oslo"]


def test_came_back_today_beats_the_ending_told_that_morning(say, windows):
    say("03-01T09:00", "Oslo", mode="end")
    say("03-01T15:00", "Oslo", valid_from="03-01")

    assert windows() == [("Oslo", "03-01", None)]


def test_quit_today_closes_the_job_named_that_morning(memory):
    memory.ingest("I work at Elm.", at="2025-03-01T09:00")
    result = memory.ingest("I quit Elm today.", at="2025-03-01T15:00")

    assert [fact.value for fact in result.superseded] == ["Elm"]


def test_a_reminiscence_overrides_nothing(say, windows):
    say("03-01", "Oslo")
    say("09-01", "Lima", valid_from="01-01", valid_to="02-01")

    assert windows() == [("Lima", "01-01", "02-01"), ("Oslo", "03-01", None)]


def test_a_scheduled_change_waits_for_its_date(say, memory):
    say("01-01", "Oslo")
    say("02-01", "Lima", valid_from="06-01")

    assert [fact.value for fact in memory.facts(as_of="2025-05-31").facts] == ["Oslo"]
    assert [fact.value for fact in memory.facts(as_of="2025-06-01").facts] == ["Lima"]


@pytest.mark.parametrize("role", ["assistant", "tool"])
def test_only_a_user_closes_a_users_fact(say, windows, role):
    say("01-01", "Oslo")
    assert say("02-01", "Lima", role=role).facts[0].role == role
    say("02-15", "Oslo", role=role, mode="end")
    say("03-01", "Pune")

    assert windows() == [
        ("Oslo", "01-01", "03-01"),
        ("Lima", "02-01", "03-01"),
        ("Pune", "03-01", None),
    ]


def test_order_follows_the_instant_and_not_the_local_clock(say, memory):
    say("05-14T08:00-07:00", "Oslo")
    say("05-14T21:00+09:00", "Lima")

    assert [fact.value for fact in memory.facts().facts] == ["Oslo"]


def test_an_alias_joins_timelines_and_its_removal_parts_them(say, windows, memory):
    say("01-01", "Oslo")
    say("02-01", "Lima", subject="Addie")
    apart = memory.digest().digest

    memory.add_alias("Addie", "Ada")
    assert windows() == [("Oslo", "01-01", "02-01"), ("Lima", "02-01", None)]
    memory.remove_alias("addie")
    assert memory.digest().digest == apart


@pytest.fixture
def trip(memory, monkeypatch):
    """Tells of a trip to Bergen. Times are day numbers."""
    monkeypatch.setattr(LocalExtractor, "read", read_dated)

    def trip(said, occasion=None, mode="add", start=None, value="Bergen"):
        arrival = memory.position().position
        told = Said(arrival, said, start or said, None, mode, value, False, "user", occasion)
        return memory.ingest(**told.episode())

    return trip


def occasions(memory, **when):
    return sorted((fact.happened.start - day(0)).days for fact in memory.facts(**when).facts)


def test_an_end_calls_off_the_plans_ahead_and_leaves_what_is_over(memory, trip):
    for said, occasion in ((10, 5), (11, 15), (12, 40), (13, 50)):
        before = trip(said, occasion).position
    ended = trip(20, mode="end")
    trip(21, 60)

    assert [fact.valid_to for fact in ended.superseded] == [day(20), day(20)]
    assert occasions(memory) == [5, 15, 60]
    assert occasions(memory, as_of=day(19)) == occasions(memory, known_at=before) == [5, 15, 40, 50]
    memory.retract(ended.episode.id)
    assert occasions(memory) == [5, 15, 40, 50, 60]
    assert memory.verify().problems == []


def test_an_end_that_was_stored_without_the_mark_calls_nothing_off(memory, trip, monkeypatch):
    monkeypatch.setattr(episodes, "as_logged", lambda claim: claim)
    trip(12, 40)
    trip(20, mode="end")
    monkeypatch.undo()

    memory.rebuild()
    assert occasions(memory) == [40]


def test_a_plan_that_arrives_after_its_end_is_closed_too(memory, trip):
    trip(20, mode="end")

    assert trip(12, 40).facts[0].valid_to == day(20)


def test_a_backdated_end_closes_a_plan_after_its_date_but_no_report(memory, trip):
    trip(10, 20)
    trip(31, 30)
    trip(40, mode="end", start=15)

    assert occasions(memory) == [30]


def test_an_end_closes_a_merged_plan_by_either_of_its_values(memory, trip):
    ids = [trip(10, 40).facts[0].id, trip(11, 40, value="Bergen, Norway").facts[0].id]
    memory.edit([{"kind": "merge_facts", "facts": ids, "reason": "One trip."}])
    assert occasions(memory) == [40]

    for value in ("Bergen", "Bergen, Norway"):
        ended = trip(20, mode="end", value=value)
        assert (occasions(memory), memory.verify().problems) == ([], [])
        memory.retract(ended.episode.id)


def test_a_scheduled_value_that_is_called_off_never_starts(say, windows):
    say("01-01", "Oslo")
    say("02-01", "Lima", valid_from="06-01")
    ended = say("03-01", "Lima", mode="end")

    assert windows() == [("Oslo", "01-01", None), ("Lima", "03-01", "03-01")]
    assert [(fact.value, fact.status) for fact in ended.superseded] == [("Lima", "ended")]


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("modes", [("set", "add"), ("add", "set")])
def test_a_value_that_is_set_and_added_is_one_fact(memory, say, windows, modes, order):
    said = [("01-01", "Bern", modes[0]), ("02-01", "bern", modes[1]), ("03-01", "Graz", "set")]
    for at, value, mode in map(said.__getitem__, order):
        say(at, value, mode=mode)

    assert windows() == [("Bern", "01-01", "03-01"), ("Graz", "03-01", None)]
    assert len(memory.facts(as_of="2025-02-15").facts[0].sources) == 2
    assert memory.verify().problems == []


def test_an_add_stands_alone_before_and_after_the_set_of_its_value(backend, memory, say, windows):
    say("01-01", "Bern", mode="add")
    joined = say("02-01", "Bern")
    say("03-01", "Graz")
    say("04-01", "Bern", mode="add")

    assert (joined.superseded, len(joined.facts)) == ([], 1)
    assert windows() == [
        ("Bern", "01-01", "03-01"),
        ("Graz", "03-01", None),
        ("Bern", "04-01", None),
    ]
    memory.retract(joined.episode.id)
    assert windows() == [("Bern", "01-01", None), ("Graz", "03-01", None)]
    assert memory.verify().problems == []


def test_an_add_that_was_stored_without_the_mark_stays_apart(memory, say, windows, monkeypatch):
    monkeypatch.setattr(episodes, "as_logged", lambda claim: claim)
    say("01-01", "Bern")
    say("02-01", "Bern", mode="add")
    monkeypatch.undo()

    memory.rebuild()
    assert windows() == [("Bern", "01-01", None), ("Bern", "02-01", None)]
