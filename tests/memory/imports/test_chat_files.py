"""Chat files as people really have them."""

import io
import json

import pytest

from hitherto import Conflict, InvalidInput
from hitherto.language.local import LocalExtractor

MESSAGES = [
    {"text": "I live in Tromsø.", "speaker": "Zoë", "at": "2025-03-25T14:30:00Z"},
    {"text": "Noted.", "role": "assistant", "at": "2025-03-25T14:31:00Z"},
]
LINES = "".join(json.dumps(message, ensure_ascii=False) + "\n" for message in MESSAGES)
EXPECTED = [
    ("I live in Tromsø.", "Zoë", "user", "2025-03-25T14:30:00Z"),
    ("Noted.", None, "assistant", "2025-03-25T14:31:00Z"),
]


@pytest.fixture
def load(memory, tmp_path):
    def load(content, name="chat.jsonl", **options):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return memory.ingest_chat(tmp_path / name, **options)

    return load


@pytest.fixture
def stored(memory):
    def stored(*fields):
        commits = reversed(memory.log(limit=1000).commits)
        events = [e for commit in commits for e in commit.events if e["type"] == "episode_recorded"]
        names = fields or ("text", "speaker", "role", "at")
        return [tuple(event[name] for name in names) for event in events]

    return stored


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("utf-16-le"),
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        "\n \n" + LINES.replace("\n", "\n\n").rstrip(),
        LINES.replace('"text"', '"Text"').replace('"assistant"', '"ASSISTANT"'),
        json.dumps(MESSAGES),
        '{"messages": [' + ",\n".join(map(json.dumps, MESSAGES)) + "]}",
        json.dumps(MESSAGES, indent=2),
        json.dumps({"messages": MESSAGES}, indent=2),
        "".join(json.dumps(message, indent=2) + "\n" for message in MESSAGES),
        '{"messages": [\n' + ",\n".join(map(json.dumps, MESSAGES)) + "\n]}",
    ],
)
def test_every_way_of_saving_gives_the_same_episodes(load, stored, content):
    assert load(content, "export.dat").added == 2
    assert stored() == EXPECTED


def test_a_legacy_encoding_is_not_guessed(load, stored):
    with pytest.raises(InvalidInput, match=r"line 1 is not in the UTF-8 encoding.*--encoding"):
        load(LINES.encode("cp1252"))

    load(LINES.encode("cp1252"), encoding="cp1252")
    assert stored() == EXPECTED


def test_utf8_is_read_as_that_whatever_encoding_is_named(load, stored):
    load(LINES.encode(), encoding="cp1252")
    assert stored() == EXPECTED


@pytest.mark.parametrize(
    "spelling",
    [
        1742913000,
        1742913000_000,
        "1742913000.000",
        "2025-03-25 14:30",
        "2025/03/25 14:30:00",
        "25.03.2025 14:30",
        "3/25/2025 2:30 PM",
        "March 25, 2025 at 2:30pm UTC",
        "Tue, 25 Mar 2025 14:30:00 +0000",
        "Tue Mar 25 2025 15:30:00 GMT+0100",
    ],
)
def test_dates_in_other_spellings(load, memory, spelling):
    load([{"content": "Hello.", "timestamp": spelling, "id": "m"}])

    assert memory.episode("m").episode.at.timestamp() == 1742913000


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("03/04/2025", "ambiguous.*date_order"),
        ("March 2025", "cannot read"),
        ("25 March", "cannot read"),
        ("2025-25-03", "cannot read"),
        ("2025-03-25 14:30 CST", "time zone CST is ambiguous"),
        (7, "cannot read"),
    ],
)
def test_no_date_is_guessed(load, spelling, cause):
    with pytest.raises(InvalidInput, match=f"line 1: .*{cause}"):
        load([{"content": "Hello.", "date": spelling}])


def test_the_date_order_settles_an_ambiguous_date(open_memory, tmp_path):
    (tmp_path / "a.json").write_text(
        '{"text": "Hi.", "date": "03/04/2025", "time": "9:15", "id": 1}'
    )
    memory = open_memory(date_order="day-first")
    memory.ingest_chat(tmp_path / "a.json")

    assert memory.episode("1").episode.at.isoformat() == "2025-04-03T09:15:00+00:00"


def test_the_messages_of_a_model_api(load, stored):
    parts = [
        {"type": "text", "text": "Look."},
        {"type": "image"},
        {"type": "text", "text": "Nice?"},
    ]
    turns = [
        {"role": "human", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c1"}]},
        {"role": "tool", "content": "18 degrees", "tool_call_id": "c1"},
    ]

    result = load([{"id": "talk-1", "messages": turns}], speaker="Ada", metadata={"import": 1})

    assert "1 messages with no text" in result.notices[0]
    assert stored("text", "role", "speaker", "session", "metadata") == [
        ("Look.\nNice?", "user", "Ada", "talk-1", {"import": 1}),
        ("18 degrees", "tool", None, "talk-1", {"import": 1, "tool_call_id": "c1"}),
    ]


def test_conversations_may_each_number_their_messages(load, stored):
    talks = [
        {
            "id": name,
            "title": "Tea",
            "metadata": {"n": 2},
            "messages": [{"id": 1, "user": 7, "text": name}],
        }
        for name in "ab"
    ]
    load(talks)

    metadata = {"title": "Tea", "n": 2, "id": 1}
    assert stored("session", "speaker", "metadata") == [("a", "7", metadata), ("b", "7", metadata)]


def test_a_name_is_not_taken_for_a_role(load, stored):
    load([{"from": name, "text": "Hello."} for name in ("Ai", "AI", "Human")])

    assert stored("speaker", "role") == [("Ai", "user"), (None, "assistant"), (None, "user")]


def test_a_lone_message_that_is_piped_again_is_news_again(memory):
    for city in ("Porto", "Braga", "Porto"):
        memory.ingest_chat(io.BytesIO(f"The office is in {city}.".encode()))

    assert [fact.text for fact in memory.facts().facts] == ["The office is in Porto."]


def test_a_plain_text_is_one_episode(load, stored):
    load("[draft] Notes\r\nAda lives in Oslo.\r\n", "notes.txt", at="2025-01-01")

    assert stored("text") == [("[draft] Notes\nAda lives in Oslo.",)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINES + '{"text": "cut of', "chat.jsonl, line 3: not valid JSON"),
        (LINES + '{"text": "torn",\n' + LINES, "line 3: not valid JSON"),
        ('{"text": "torn",\n' + LINES, "line 1: not valid JSON"),
        ('[\n{"text": "a"},\n{"text": "b"\n]', "line 4: not valid JSON"),
        (LINES + '\n{"text": ""}', "line 4: text is empty"),
        (LINES + '{"words": "hello"}', "line 3: the message has no text"),
        (LINES + '{"text": "a", "at": "someday"}', "line 3: at: cannot read 'someday'"),
        (LINES + "42", "line 3: a message is a JSON object"),
        (json.dumps([*MESSAGES, {"text": " "}], indent=1), "item 3: text is empty"),
        ("[" * 100_000, "nested too deeply"),
        ("\n", "is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00", "not text"),
    ],
)
def test_a_bad_file_names_the_place_and_writes_nothing(load, stored, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        load(content)
    assert stored() == []


def test_a_missing_file_is_named(memory, tmp_path):
    with pytest.raises(InvalidInput, match=r"absent\.json: No such file"):
        memory.ingest_chat(tmp_path / "absent.json")


def test_a_clashing_id_late_in_a_file_writes_nothing(load, stored, memory):
    memory.ingest("Other words.", id="249")

    with pytest.raises(Conflict, match="'249'"):
        load([{"text": "Hello.", "id": number} for number in range(250)])
    assert len(stored()) == 1


@pytest.mark.parametrize("dated", [False, True])
def test_an_interrupted_file_resumes_and_repeats_are_kept(load, stored, memory, monkeypatch, dated):
    when = {"at": "2025-01-01"} if dated else {}
    messages = [{"text": "Yes." if n % 2 else f"Point {n}?", **when} for n in range(250)]
    extract = LocalExtractor.extract

    def interrupted(extractor, utterance, context):
        if utterance.text == "Point 150?":
            raise KeyboardInterrupt
        return extract(extractor, utterance, context)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(LocalExtractor, "extract", interrupted)
        load(messages)
    steps = []
    result = load(messages, "renamed.jsonl", progress=lambda *step: steps.append(step))

    assert (result.added, result.already_stored, memory.stats().pending) == (50, 200, 0)
    assert (steps[0], steps[-1]) == ((100, 250), (250, 250))
    assert stored("text") == [(message["text"],) for message in messages]
    assert load([*messages, {"text": "Yes.", **when}]).added == 1


def test_a_second_run_does_not_undo_a_retraction(load, stored, memory):
    load(LINES)
    memory.retract(stored("episode")[0][0])

    assert load(LINES).added == 0
    assert memory.facts().facts == []


def test_a_document_given_to_the_wrong_method_is_pointed_to_the_right_one(memory, tmp_path):
    notes, chat = tmp_path / "notes.md", tmp_path / "chat.txt"
    notes.write_text("# Returns\n\nWithin 30 days.")
    chat.write_text('{"text": "Hi."}')

    with pytest.raises(InvalidInput, match="ingest_file"):
        memory.add_document(notes)
    assert "`ingest_file`" in memory.ingest_chat(notes).notices[0]
    assert memory.ingest_chat(chat).notices == []
