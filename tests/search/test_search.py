"""Search on keywords and names: what is offered, on both clocks and under each filter."""

from concurrent.futures import ThreadPoolExecutor

import pytest

JANUARY, MARCH, MAY = "2025-01-10", "2025-03-10", "2025-05-10"


def claim(subject, attribute, value, **rest):
    text = f"{subject}'s {attribute} is {value}."
    return {"subject": subject, "attribute": attribute, "value": value, "text": text, **rest}


def state(memory, subject, attribute, value, *, at=JANUARY, claimed=None, **episode):
    """An episode that says one thing."""
    stated = claim(subject, attribute, value, **(claimed or {}))
    return memory.ingest(stated["text"], at=at, claims=[stated], **episode)


def note(memory, text, *, at=JANUARY, **episode):
    """An episode with no facts."""
    return memory.ingest(text, at=at, claims=[], **episode)


def texts(memory, query, **options):
    return [hit.text for hit in memory.search(query, **options).results]


def episodes(memory, query, **options):
    return [hit.id for hit in memory.search(query, kinds=["episode"], **options).results]


def ranking(memory, query, **options):
    return [(hit.kind, hit.text, hit.score) for hit in memory.search(query, **options).results]


@pytest.fixture
def moved(memory):
    state(memory, "Runa", "home", "Bergen", id="old")
    state(memory, "Runa", "home", "Lyon", at=MAY, id="new")
    return memory


def test_an_unwritten_namespace_has_no_results(memory):
    found = memory.search("anything at all")

    assert (found.results, found.notices) == (
        [],
        ["Nothing has been written to namespace default yet."],
    )
    assert memory.context("anything").notices == memory.profile().notices == found.notices


def test_a_known_at_before_the_first_write_points_to_as_of(moved):
    (notice,) = moved.search("Runa", known_at="2020-03-01").notices

    assert "give as_of" in notice
    assert moved.search("Runa", as_of="2020-03-01").notices == []


def test_a_superseded_fact_and_its_episode_are_not_current(moved):
    assert set(texts(moved, "Runa's home")) == {"Runa's home is Lyon."}
    assert texts(moved, "Bergen") == []


def test_as_of_offers_what_held_then(moved):
    assert set(texts(moved, "Runa's home", as_of=MARCH)) == {"Runa's home is Bergen."}
    assert texts(moved, "Runa's home", as_of="2024-01-01") == []


def test_all_offers_the_past_too(moved):
    assert set(episodes(moved, "Runa's home", all=True)) == {"old", "new"}
    facts = texts(moved, "Runa's home", all=True, kinds=["fact"])
    assert facts == ["Runa's home is Lyon.", "Runa's home is Bergen."]
    assert texts(moved, "Runa's home", all=True, kinds=["fact"], as_of=MARCH)[0] == facts[1]


def test_a_retraction_hides_the_episode_and_reopens_what_it_closed(moved):
    assert episodes(moved, "Runa's home") == ["new"]
    moved.retract("new")
    assert set(texts(moved, "Runa's home", all=True)) == {"Runa's home is Bergen."}
    assert episodes(moved, "Runa's home") == ["old"]


def test_a_partly_outdated_episode_is_offered_only_for_what_still_holds(memory):
    claims = [claim("Runa", "home", "Bergen"), claim("Runa", "instrument", "oboe")]
    memory.ingest("My home is Bergen, my instrument the oboe.", at=JANUARY, id="a", claims=claims)
    state(memory, "Runa", "home", "Lyon", at=MAY, id="b")
    assert episodes(memory, "home") == ["b"]
    assert episodes(memory, "instrument") == ["a"]


def test_a_reminiscence_stays_offered_and_answers_for_its_own_time(memory):
    past = {"valid_from": "2011-01-01", "valid_to": "2014-01-01"}
    state(memory, "Runa", "school", "Fjellhaug", claimed=past, id="memoir")
    assert [hit.kind for hit in memory.search("school").results] == ["episode"]
    assert episodes(memory, "school", as_of="2012-06-01") == ["memoir"]
    assert episodes(memory, "school", as_of="2016-06-01") == []


def test_an_episode_is_not_current_once_its_fact_has_run_out(memory):
    state(memory, "Gate", "code", "5521", claimed={"valid_to": MARCH})
    assert len(texts(memory, "gate code", as_of="2025-02-01")) == 2
    assert texts(memory, "gate code") == []


def test_later_writes_change_neither_results_nor_scores_at_a_past_position(memory):
    state(memory, "Runa", "home", "Bergen", session="s")
    position = note(memory, "Bo bought a home near the harbour", session="s").position
    then = {"known_at": position, "as_of": MAY}
    before = ranking(memory, "Bo home harbour", **then)
    for number in range(12):
        note(memory, f"home harbour home {number}", session="s", speaker="Bo")
    state(memory, "Runa", "home", "Lyon", at=MARCH)
    memory.add_alias("Bo", "Runa")
    assert before
    assert ranking(memory, "Bo home harbour", as_of=MAY) != before
    assert ranking(memory, "Bo home harbour", **then) == before


def test_another_namespace_changes_neither_results_nor_scores(memory):
    note(memory, "copper kettle")
    note(memory, "copper pan and a kettle lid, dented")
    before = ranking(memory, "copper kettle")
    for number in range(12):
        note(memory.in_namespace("other"), f"copper {number}")
    assert len(before) == 2
    assert ranking(memory, "copper kettle") == before


def test_an_index_grown_write_by_write_ranks_as_a_fresh_or_rebuilt_one(memory, open_memory):
    for day in range(1, 25):
        at = f"2025-01-{day * 7 % 28 + 1:02}"
        state(memory, f"Team {day % 4}", "room", f"hall {day % 5}", at=at, id=f"e{day}")
        if day % 6 == 0:
            memory.retract(f"e{day - 2}")
        grown = ranking(memory, "Team 1 room hall", all=True, top_k=50)
    assert len(grown) > 5
    assert ranking(open_memory(embeddings="none"), "Team 1 room hall", all=True, top_k=50) == grown
    memory.rebuild()
    assert ranking(memory, "Team 1 room hall", all=True, top_k=50) == grown


def test_an_index_that_was_dropped_for_room_is_read_again(open_memory):
    memory = open_memory(index_memory_mb=1)
    for name in ("a", "b"):
        words = " ".join(f"{name}{number}" for number in range(3_000))
        note(memory.in_namespace(name), words, id=name)
    for name in ("a", "b", "a"):
        assert episodes(memory.in_namespace(name), f"{name}7") == [name]


def test_each_thread_finds_its_own_write_at_once(memory):
    def write_and_find(number):
        note(memory, f"parcel p{number}", id=str(number))
        return episodes(memory, f"p{number}")

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(write_and_find, range(24))) == [[str(n)] for n in range(24)]


def test_a_search_sees_what_another_handle_wrote(memory, open_memory):
    note(memory, "the ladder is in the shed")
    assert texts(memory, "wheelbarrow") == []
    note(open_memory(embeddings="none"), "the wheelbarrow is in the barn")
    assert texts(memory, "wheelbarrow") == ["the wheelbarrow is in the barn"]


@pytest.mark.parametrize(
    "wanted",
    [{"agent": "scout"}, {"session": "walk"}, {"metadata": {"tier": 1}}, {"category": "decision"}],
)
def test_a_filter_applies_before_the_top_are_taken(memory, wanted):
    for number in range(15):
        other = {"agent": "clerk", "session": "desk", "metadata": {"tier": True}}
        state(memory, f"Plan {number}", "budget", "budget", claimed={"category": "event"}, **other)
    labels = {"agent": "scout", "session": "walk", "metadata": {"tier": 1, "site": "north"}}
    value = "still rather small for now"
    state(memory, "Trail", "budget", value, claimed={"category": "decision"}, **labels)
    assert not any("Trail" in text for text in texts(memory, "budget", top_k=2))
    assert texts(memory, "budget", top_k=2, **wanted) == [f"Trail's budget is {value}."] * 2


def test_a_filter_that_nothing_meets_gives_nothing(moved):
    assert texts(moved, "home", agent="nobody") == []
    assert texts(moved, "home", metadata={"no": "such"}) == []


def test_an_alias_finds_its_entity_in_both_directions(memory):
    state(memory, "Margarethe", "desk", "4A")
    state(memory, "Peg", "bicycle", "blue")
    state(memory, "Otto", "desk", "9C")
    assert texts(memory, "Peg", kinds=["fact"]) == ["Peg's bicycle is blue."]
    memory.add_alias("Peg", "Margarethe")
    assert "4A" in texts(memory, "Peg's desk")[0]
    assert "blue" in texts(memory, "Margarethe's bicycle")[0]


def test_the_named_speaker_comes_first(memory):
    for speaker in ("Ines", "Karl", "Lior"):
        note(memory, "I grow tomatoes", speaker=speaker, id=speaker, session=speaker)
    assert episodes(memory, "What does Karl grow?")[0] == "Karl"


def test_a_question_about_oneself_gives_what_the_user_said(memory):
    note(memory, "Rye is the best bread", id="mine")
    note(memory, "Noted", role="assistant", at=MARCH)
    assert episodes(memory, "What do you know about me?") == ["mine"]


def test_decisions_are_found_by_that_word(memory):
    state(memory, "Queue", "vendor", "Pulsar", claimed={"category": "decision"})
    state(memory, "Queue", "owner", "Otto", claimed={"category": "person"})
    assert texts(memory, "decisions", kinds=["fact"]) == ["Queue's vendor is Pulsar."]


def test_a_date_in_the_question_picks_the_episode(memory):
    for at in (JANUARY, MARCH, MAY):
        note(memory, "We went climbing", at=at, id=at)
    assert episodes(memory, "climbing in March 2025")[0] == MARCH


def test_a_reply_is_found_through_its_question(memory):
    note(memory, "Which novel are you reading?", speaker="Ines", session="s")
    note(memory, "Middlemarch, slowly.", speaker="Karl", session="s", id="reply")
    note(memory, "The boiler was fixed.", speaker="Karl", session="t", id="other")
    found = episodes(memory, "Which novel is Karl reading?")
    assert "reply" in found
    assert "other" not in found


NOTES = [
    "We write the engine in C++",
    "The tools are in C#",
    "The driver is plain C",
    "Host db-07 is full",
    "Host db-17 is fine",
    'She called it "good enough" twice',
    "The AND gate failed",
    "Launch day 🚀",
    "我们的办公室在杭州",
    "他喜欢喝绿茶",
    "Lunch at Café Müller",
    "Write to ops+eu@example.org",
]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("C++", 0),
        ("c#", 1),
        ("db-07", 3),
        ('"good enough', 5),
        ("AND", 6),
        ("engine AND C++", 0),
        ("-driver* (plain)", 2),
        ("🚀", 7),
        ("办公室在哪里？", 8),
        ("绿茶", 9),
        ("cafe muller", 10),
        ("ops+eu@example.org", 11),
    ],
)
def test_a_query_is_text_and_never_syntax(memory, query, first):
    memory.ingest_batch([{"text": text, "at": JANUARY, "claims": []} for text in NOTES])
    assert texts(memory, query)[0] == NOTES[first]


@pytest.mark.parametrize("query", ['"', "*", "'; --", "the of", "Where do otters sleep?", "火山"])
def test_a_query_with_nothing_in_common_returns_nothing(moved, query):
    assert texts(moved, query) == []


def test_a_long_prompt_is_answered_by_its_question(moved):
    prompt = "Please draft a polite letter about the unpaid invoice. " * 8 + "Where is Runa's home?"
    assert texts(moved, prompt)[0] == "Runa's home is Lyon."


def test_scores_fall_from_at_most_one_and_a_fact_leads_its_episode(memory):
    state(memory, "Runa", "boat", "a red boat")
    state(memory, "Otto", "boat", "old and much too heavy")
    hits = memory.search("red boat").results
    scores = [hit.score for hit in hits]
    assert [hit.kind for hit in hits[:2]] == ["fact", "episode"]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1
    assert len(memory.search("red boat", top_k=1).results) == 1


def test_an_entity_is_followed_through_aliases_and_sessions(memory):
    state(memory, "Sally", "tea", "green", id="green", session="one")
    state(memory, "Sarah", "evening tea", "mint", id="mint", session="two")
    state(memory, "Tom", "tea", "black", id="black", session="two")
    note(memory, "Oolong tea is growing on me.", id="spoken", speaker="Sally")
    note(memory, "Sarah spilled her tea.", id="named")
    joined = memory.add_alias("Sally", "Sarah").position

    assert set(episodes(memory, "tea", entity="sarah")) == {"green", "mint", "spoken", "named"}
    assert len(texts(memory, "tea", entity="Sally", kinds=["fact"])) == 2
    assert set(episodes(memory, "tea", entity="Sarah", known_at=joined - 1)) == {"mint", "named"}
    assert texts(memory, "tea", entity="Nobody") == []
