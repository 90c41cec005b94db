"""History, why, diff, listings and corrections, on one small story."""

import pytest

from hitherto import Conflict, InvalidInput, NotFound

pytestmark = pytest.mark.usefixtures("backend")


@pytest.fixture
def story(memory):
    memory.ingest("The launch date is May 4. Ruth is the launch lead.", at="2025-01-10", id="a")
    memory.ingest("Good news! Ivo is the launch lead.", at="2025-02-10", id="b", agent="kit")
    return memory


def values(facts):
    return [fact.value for fact in facts]


def test_history_shows_a_names_facts_with_what_they_replaced(story):
    facts = story.history("ivo").facts

    assert [(fact.value, fact.status) for fact in facts] == [
        ("Ruth", "superseded"),
        ("Ivo", "current"),
    ]
    assert story.history("ivo").name == "Ivo"
    assert values(story.history("Ruth").facts) == ["Ruth"]
    assert story.history("Ivo", as_of="2025-02-01").facts == []
    assert story.history("Nobody").facts == []
    assert story.history("Ivo", limit=1).truncated


@pytest.mark.embedded_will_do
def test_why_gives_the_words_and_both_neighbours(story):
    old, new = story.history("Ivo").facts

    why = story.why(new.id)
    assert [(source.episode.id, source.words.rstrip(".")) for source in why.sources] == [
        ("b", "Ivo is the launch lead")
    ]
    assert (why.supersedes, why.superseded_by, why.fact.agent) == ([old], None, "kit")
    assert story.why(old.id).superseded_by == new
    assert story.why(old.id).ended_by == why.sources[0]
    with pytest.raises(NotFound, match=new.id):
        story.why(new.id, known_at=2)


@pytest.mark.embedded_will_do
def test_diff_on_the_valid_clock(story):
    diff = story.diff(from_as_of="2025-02-01", as_of="2025-03-01")

    assert (values(diff.added), values(diff.removed), diff.changed) == (["Ivo"], ["Ruth"], [])
    backwards = story.diff(from_as_of="2025-03-01", as_of="2025-02-01")
    assert (values(backwards.added), values(backwards.removed)) == (["Ruth"], ["Ivo"])


def test_diff_on_the_record_clock(story):
    diff = story.diff(from_known_at=2)

    assert (values(diff.added), diff.removed) == (["Ivo"], [])
    ((before, after),) = ((change.before, change.after) for change in diff.changed)
    assert (before.valid_to, after.valid_to.date().isoformat()) == (None, "2025-02-10")
    assert story.diff(from_known_at=2, as_of="2025-02-01").added == []
    with pytest.raises(InvalidInput, match="starting point"):
        story.diff()


@pytest.mark.embedded_will_do
def test_retract_reopens_what_the_episode_closed(story):
    result = story.retract("b", reason="Wrong project")

    assert (values(result.removed), values(result.reopened)) == (["Ivo"], ["Ruth"])
    assert story.digest().digest == story.digest(known_at=2).digest
    assert "b" not in [hit.id for hit in story.search("Ivo launch lead", all=True).results]
    assert "Ivo" in values(story.facts(known_at=4).facts)
    assert story.log().commits[0].events[0]["reason"] == "Wrong project"
    assert (story.stats().episodes, story.stats().retracted) == (1, 1)


@pytest.mark.embedded_will_do
def test_retracting_twice_counts_once_and_a_retry_does_not_bring_it_back(story):
    assert story.retract("b").position == story.retract("b").position == 5

    retried = story.ingest(
        "Good news! Ivo is the launch lead.", at="2025-02-10", id="b", agent="kit"
    )
    assert (retried.position, retried.episode.status, retried.facts) == (5, "retracted", [])
    with pytest.raises(NotFound, match="no episode 'c'"):
        story.retract("c")


@pytest.mark.embedded_will_do
def test_a_fact_with_another_source_outlives_a_retraction(story):
    story.ingest("Ivo is the launch lead.", at="2025-03-10", id="c")

    assert story.retract("b").removed == []
    lead = story.history("Ivo").facts[-1]
    assert (lead.sources, lead.valid_from.date().isoformat()) == (["c"], "2025-03-10")


def test_stats_and_entities_take_both_clocks(story):
    def counts(**clocks):
        stats = story.stats(**clocks)
        return stats.episodes, stats.facts, stats.current_facts

    assert counts() == (2, 3, 2)
    assert counts(known_at=2) == (1, 2, 2)
    assert counts(as_of="2024-01-01") == (2, 3, 0)
    listed = {entity.name: entity.current_facts for entity in story.entities().entities}
    assert (listed["Ruth"], listed["Ivo"], len(listed)) == (0, 1, story.stats().entities)


@pytest.mark.embedded_will_do
def test_aliases_chain_and_cannot_loop(story):
    story.add_alias("Ivo", "Ivo Brandt")
    position = story.add_alias("IB", "Ivo").position

    assert story.add_alias("ib", "ivo").position == position
    history = story.history("IB")
    assert (history.name, history.aliases) == ("Ivo Brandt", ["IB", "Ivo"])
    assert values(history.facts) == ["Ruth", "Ivo"]
    assert "Ivo" not in [entity.name for entity in story.entities().entities]
    with pytest.raises(Conflict, match="already an alias"):
        story.add_alias("Ivo Brandt", "IB")
    with pytest.raises(Conflict, match="Remove that first"):
        story.add_alias("IB", "Ruth")
    with pytest.raises(NotFound):
        story.remove_alias("Ruth")


def test_pages_hold_still_while_writes_go_on(memory):
    def note(number):
        claims = [{"subject": f"Crate {number}", "attribute": "bay", "value": number}]
        return {"text": "Moved.", "at": f"2025-01-0{number % 3 + 1}", "claims": claims}

    memory.ingest_batch(map(note, range(10)))
    page, seen = memory.facts(limit=3), []
    while page.next:
        seen += values(page.facts)
        memory.ingest(**note(100 + len(seen)))
        page = memory.facts(limit=3, cursor=page.next)

    assert sorted(seen + values(page.facts)) == list("0123456789")
    with pytest.raises(InvalidInput, match="cursor"):
        memory.facts(cursor="elsewhere")


def test_the_log_pages_backwards(story):
    first = story.log(limit=3)
    rest = story.log(limit=3, known_at=first.next)

    assert [commit.position for commit in first.commits + rest.commits] == [4, 3, 2, 1]
    assert rest.next is None


def test_episodes_come_newest_first_a_page_at_a_time(memory):
    def turn(number):
        labels = {"session": number % 2, "speaker": "Ana" if number < 3 else "Bo", "claims": []}
        return {"text": "Hm.", "id": str(number), "at": f"2025-01-0{3 - number // 3}", **labels}

    def ids(**options):
        return "".join(each.id for each in memory.episodes(**options).episodes)

    before = memory.ingest_batch(map(turn, range(8))).position
    first = memory.episodes(limit=2)
    memory.retract("0")

    assert ids(known_at=before) == "21054376"
    assert ids(cursor=first.next) == "054376"
    assert (ids(session="1"), ids(session=0, speaker="Ana"), ids(agent="kit")) == ("1537", "2", "")
    assert ids(as_of="2025-01-02", limit=4) == "5437"
    assert memory.episodes(limit=7).next is None
    with pytest.raises(InvalidInput, match="cursor"):
        memory.episodes(cursor="1_1_1_f00")


def test_episodes_leave_out_what_a_document_has_dropped(memory):
    memory.add_document("Jam.", id="menu", at="2025-01-01")
    memory.add_document("Tea.", id="menu", at="2025-02-01")

    assert [each.text for each in memory.episodes().episodes] == ["Tea."]
    assert [each.text for each in memory.episodes(as_of="2025-01-15").episodes] == ["Jam."]


@pytest.mark.embedded_will_do
def test_only_a_retracted_episode_is_said_to_show_earlier(story):
    story.retract("a")
    with pytest.raises(NotFound, match="It was retracted, and an earlier known_at"):
        story.episode("a")
    with pytest.raises(NotFound, match="an episode's id"):
        story.why("b")
    story.erase(["a"])
    with pytest.raises(NotFound, match=r"at position \d+\.$"):
        story.episode("a")
