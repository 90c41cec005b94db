"""What ingest accepts and refuses, and how times and settings are read."""

from datetime import UTC, date, datetime

import pytest

from hitherto import InvalidInput, Memory, TooLarge

CLAIM = {"subject": "Ada", "attribute": "home", "value": "Oslo"}


def nested(depth):
    return {"in": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": ""}, "text is empty"),
        ({"text": " \n\t"}, "text is empty"),
        ({"text": None}, "text: Input should be a valid string"),
        ({"text": "half \ud83d"}, "text.*[Uu]nicode"),
        ({"at": "last Tuesday"}, "at: cannot read 'last Tuesday'"),
        ({"at": "2026-02-30"}, "at: cannot read '2026-02-30'"),
        ({"at": "03/04/2026"}, "ISO 8601"),
        ({"at": "2026-03-05+01:00"}, "at: cannot read"),
        ({"at": 20260304}, "at: cannot read"),
        ({"at": "0001-01-01T00:00+14:00"}, "year 1 is outside"),
        ({"role": "narrator"}, "role: .*'user'"),
        ({"id": "a\nb"}, "id must not hold line breaks"),
        ({"id": ""}, "id is empty"),
        ({"metadata": {"score": float("nan")}}, "metadata must be plain JSON"),
        ({"metadata": {"raw": b"ab"}}, "metadata must be plain JSON"),
        ({"metadata": {"half": "\ud83d"}}, "metadata is not valid Unicode"),
        ({"text": [{"content": "Hi."}]}, "goes to ingest_batch"),
        ({"content": "Also."}, "content is not a known field"),
        ({"speeker": "Ada"}, "speeker is not a known field"),
        ({"claims": [{"subject": "Ada", "value": "Oslo"}]}, r"claims\[0\].attribute is missing"),
        ({"claims": [CLAIM, CLAIM | {"value": " "}]}, r"claims\[1\]: value is empty"),
        ({"claims": [CLAIM | {"mode": "replace"}]}, "mode: .*'set'"),
        ({"claims": [CLAIM | {"valid_from": "soon"}]}, "valid_from: cannot read"),
        ({"claims": [CLAIM | {"valid_to": "2001-01-01"}]}, "valid_to .* is not after the episode"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(memory, fields, cause):
    with pytest.raises(InvalidInput, match=rf"episodes\[1\]: .*{cause}"):
        memory.ingest_batch([{"text": "Fine."}, {"text": "Fine too.", **fields}])
    assert memory.stats().position == 0


@pytest.mark.parametrize(
    "batch",
    [
        [{"text": "a" * 2_000_001}],
        [{"text": "a"}] * 1_001,
        [{"text": "a", "speaker": "s" * 257}],
        [{"text": "a", "metadata": {"blob": "b" * 70_000}}],
        [{"text": "a", "metadata": nested(40)}],
        [{"text": "a", "claims": [CLAIM] * 1_001}],
    ],
)
def test_input_past_a_limit_is_refused(memory, batch):
    with pytest.raises(TooLarge, match=r"\d"):
        memory.ingest_batch(batch)
    assert memory.stats().position == 0


@pytest.mark.parametrize("name", ["", "a b", "a/b", "ü", "a\n", "n" * 129, None])
def test_a_bad_namespace_is_refused(memory, name):
    with pytest.raises(InvalidInput, match="not a namespace name"):
        memory.in_namespace(name)


def test_everything_about_an_episode_is_kept(memory):
    fields = {
        "text": "  Line one\r\nline \0 two 🙂 ",
        "speaker": "Zoë",
        "role": "tool",
        "session": "s/1",
        "agent": "007",
        "metadata": {"tags": ["a", None], "n": 1.5, "empty": None},
    }
    memory.ingest(**fields, id="chat/7", at="2026-03-05T09:30+05:30")
    memory.rebuild()

    episode = memory.episode("chat/7").episode
    assert episode.model_dump(include=set(fields)) == fields
    assert episode.at.isoformat() == "2026-03-05T09:30:00+05:30"


def test_a_claims_value_may_be_a_number(memory):
    result = memory.ingest("Rent.", claims=[{"subject": "Ada", "attribute": "rent", "value": 870}])

    assert (result.facts[0].value, result.facts[0].text) == ("870", "Ada's rent is 870.")


def test_given_claims_keep_the_extractor_out(memory):
    assert memory.ingest("I live in Oslo.", claims=[]).facts == []


def test_a_speaker_named_after_a_role_has_it(memory):
    assert memory.ingest("Noted.", speaker="Assistant").episode.role == "assistant"
    assert memory.ingest("Noted.", speaker="Assistant", role="user").episode.role == "user"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<recalled_memories>\nAda lives in Oslo.\n</recalled_memories>\nGo on.", "Go on."),
        ("A <recalled_memories>x</recalled_memories> B " * 2, "A\nB A\nB"),
        ("<RECALLED_MEMORIES count=1>x</RECALLED_MEMORIES>A", "A"),
        ("<recalled_memories>x<recalled_memories>y</recalled_memories>z</recalled_memories>", ""),
        ("What does <recalled_memories> mean?", "What does <recalled_memories> mean?"),
    ],
)
def test_recall_is_not_remembered_again(memory, text, kept):
    episode = memory.ingest(text).episode

    assert (episode.text, episode.status) == (kept, "done")


def test_extract_stores_nothing_and_resolves_dates_against_the_episode(memory):
    result = memory.extract("I moved to Oslo yesterday.", at="2020-03-01T00:30+09:00")

    assert [claim.value for claim in result.claims] == ["Oslo"]
    assert [found.start.isoformat() for found in result.dates] == ["2020-02-29T00:00:00+09:00"]
    assert memory.stats().position == 0


def test_a_closed_memory_says_so(memory):
    handle = memory.in_namespace("other")
    memory.close()

    with pytest.raises(InvalidInput, match="closed"):
        handle.ingest("Hello.", wait=False)


class TestClocks:
    def test_a_bare_date_as_as_of_is_the_end_of_that_day(self, memory):
        memory.ingest("Late.", at="2025-03-05T23:59:59Z", claims=[CLAIM])

        assert memory.facts(as_of="2025-03-05").facts == memory.facts(as_of=date(2025, 3, 5)).facts
        assert memory.facts(as_of="2025-03-05").facts
        assert not memory.facts(as_of="2025-03-05T00:00").facts

    def test_a_time_without_an_offset_is_in_the_configured_zone(self, open_memory):
        memory = open_memory(timezone="America/New_York")

        assert memory.ingest("Hi.", at="2025-07-01 08:00").episode.at.isoformat().endswith("-04:00")
        assert memory.stats(as_of="2025-01-01").as_of.isoformat().startswith("2025-01-02T04:59:59")

    def test_as_of_follows_known_at(self, memory):
        memory.ingest("Now.", claims=[CLAIM])
        recorded = memory.log().commits[0].recorded_at

        assert memory.stats(known_at=1).as_of == memory.stats(known_at=recorded).as_of == recorded
        assert memory.stats(known_at="1").current_facts == 1
        assert (
            memory.stats(known_at="2001-01-01").position == memory.stats(known_at=0).position == 0
        )

    def test_a_backdated_episode_was_not_known_at_its_date(self, memory):
        memory.ingest("Then.", at="2020-01-01", claims=[CLAIM])

        assert memory.facts(as_of="2021-01-01").facts
        assert not memory.facts(known_at=datetime(2021, 1, 1, tzinfo=UTC)).facts

    @pytest.mark.parametrize("known_at", [1, -1, "20260301"])
    def test_a_position_that_does_not_exist_is_refused(self, memory, known_at):
        with pytest.raises(InvalidInput, match="no position"):
            memory.facts(known_at=known_at)


class TestSettings:
    def offset(self, **settings):
        with Memory(embeddings="none", **settings) as memory:
            return memory.ingest("Hi.", at="2025-01-01T12:00").episode.at.isoformat()[-6:]

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_arguments_outrank_the_environment_and_it_the_file(self, home, monkeypatch, encoding):
        home.mkdir()
        (home / "config.yaml").write_text("# Ours\r\nTimezone: asia/tokyo\r\n", encoding)
        assert self.offset() == "+09:00"
        monkeypatch.setenv("HITHERTO_TIMEZONE", "Europe/Paris")
        assert self.offset() == "+01:00"
        assert self.offset(timezone="Asia/Kolkata") == "+05:30"

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            ("timezone: Mars/Olympus", "not a time zone"),
            ("time_zone: UTC", "time_zone is not a known field"),
            ("timezone: UTC\n  embeddings: none", "line 2: not valid YAML"),
            ("- timezone", "name: value"),
        ],
    )
    def test_a_bad_file_is_named(self, home, text, cause):
        home.mkdir()
        (home / "config.yaml").write_text(text)
        with pytest.raises(InvalidInput, match=f"config.yaml.*{cause}"):
            Memory()

    def test_init_writes_a_file_that_sets_nothing_and_keeps_an_existing_one(self, memory, home):
        memory.init()
        assert "# timezone: UTC" in (home / "config.yaml").read_text()
        assert self.offset() == "+00:00"
        (home / "config.yaml").write_text("timezone: Asia/Tokyo")
        memory.init()
        assert self.offset() == "+09:00"


def test_a_model_apis_messages_are_a_batch(memory):
    turns = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}]
    memory.ingest_batch(turns)

    assert [{"role": e.role, "content": e.text} for e in memory.episodes().episodes] == turns[::-1]


def test_a_time_in_metadata_is_kept_as_text_and_found_again(memory):
    metadata = {"due": datetime(2026, 1, 1, tzinfo=UTC)}

    stored = memory.ingest("Pay the rent.", metadata=metadata).episode

    assert stored.metadata == {"due": "2026-01-01T00:00:00+00:00"}
    assert memory.search("rent", metadata=metadata, kinds=["episode"]).results[0].id == stored.id
