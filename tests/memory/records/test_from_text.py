"""Records from what people say, by either extractor."""

import json

import pytest
from crm import CRM, changes, customer, employee, managers, write
from scripted_claude import change, records

PLANS = """
objects:
  Exam:
    description: One sitting. Moving it does not make another.
    fields: {subject: {type: str, required: true}, due: {type: date}, room: {type: str}}
  Student:
    fields: {name: {type: str}}
    primary_key: [name]
relations:
  sits:
    objects: {student: {type: Student}, exam: {type: Exam}}
"""


@pytest.fixture
def crm(memory):
    memory.set_schema(CRM)
    return memory


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Birch is on the Pro plan.", "plan", "pro"),
        ("Birch's balance is $1,200.50.", "balance", 1200.5),
        ("Birch's renewal date is next Friday.", "renewal_date", "2026-03-13"),
    ],
)
def test_a_plain_claim_fills_its_field(crm, text, field, value):
    told = crm.ingest(f"Thanks! {text}", at="2026-03-06", speaker="Nia")

    assert (told.unmapped, told.rejected) == ([], [])
    assert (field, None, value) in changes(told)
    (source,) = crm.lineage("Customer", "Birch").fields[field][0].sources
    assert (source.episode, source.speaker) == (told.episode.id, "Nia")
    assert source.words.rstrip(".") == text.rstrip(".")


@pytest.mark.embedded_will_do
def test_a_batch_builds_on_its_own_records_and_a_retraction_undoes_one(backend, crm):
    texts = [
        "Birch's manager is Ana Ruiz.",
        "Birch's manager is Bo Lind.",
        "Bo Lind's email is b@x.org",
    ]
    crm.ingest_batch(
        {"text": t, "id": str(n), "at": f"2026-01-0{n}"} for n, t in enumerate(texts, 1)
    )

    assert managers(crm) == [["Birch", "Bo Lind"]]
    assert crm.record("Employee", "Bo Lind").values["email"] == "b@x.org"
    crm.retract("2")
    assert managers(crm) == [["Birch", "Ana Ruiz"]]
    assert crm.verify().ok


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I love jazz.", "No record has a field"),
        ("My sister's email is s@x.org", "No record has a field"),
        ("From June 1 Birch is on the Pro plan.", "another time"),
    ],
)
def test_the_rest_is_unmapped_and_stays_a_fact(crm, text, reason):
    told = crm.ingest(text, at="2026-03-06", speaker="Nia")

    assert told.changed == []
    assert [reason in each.reason for each in told.unmapped] == [True]
    assert told.facts


def test_a_bad_value_and_an_assistant_change_nothing(crm):
    write(crm, customer("Birch", plan="pro"), at="2026-01-01")

    assert "must be one of" in crm.ingest("Birch is on the Gold plan.").rejected[0].reason
    assert crm.ingest("Birch's manager is Ana Ruiz.", role="assistant").facts
    assert managers(crm) == []
    assert crm.record("Customer", "Birch").values["plan"] == "pro"


def test_a_change_of_job_and_a_new_name_keep_the_records(memory):
    memory.set_schema("""
        objects:
          Person: {fields: {full_name: {type: str}}, primary_key: [full_name]}
          Company: {fields: {company_name: {type: str}}, primary_key: [company_name]}
        relations:
          job: {objects: {person: {type: Person}, company: {type: Company}}}""")
    texts = [
        "Ana Ruiz works at Birch.",
        "Ana Ruiz left Birch. She works at Corvid now.",
        "Corvid is now called Elm.",
    ]

    assert [memory.ingest(text).rejected for text in texts] == [[], [], []]
    query = "SELECT company_name FROM job JOIN Company ON Company.id = company"
    assert memory.sql(query).rows == [["Elm"]]


def test_a_retry_reports_the_same_and_writes_once(crm):
    first, again = (crm.ingest("Birch is on the Pro plan.", id="m", at="2026-01-01") for _ in "12")

    assert first.changed == again.changed != []
    assert first.position == again.position


def test_extract_tries_a_draft_and_stores_nothing(memory):
    tried = memory.extract("Birch is on the Pro plan. I love jazz.", schema=CRM)

    assert [(r.type, r.outcome, r.values) for r in tried.records] == [
        ("Customer", "created", {"name": "Birch", "plan": "pro"})
    ]
    assert len(tried.unmapped) == 1
    assert memory.stats().position == 0


def test_the_schema_is_claudes_format_in_the_same_call(claude, memory):
    memory.set_schema(PLANS)
    claude.queue(
        records(
            sits=[change("my physics exam", "new-3", student="new-2", exam="new-1")],
            Exam=[
                change("physics exam is on Friday", "new-1", Subject="physics", due="2026-03-06")
            ],
            Student=[change("my", "new-2", name="Nia")],
        )
    )

    told = memory.ingest("my physics exam is on Friday", at="2026-03-02", speaker="Nia")

    assert told.rejected == []
    query = "SELECT name, due FROM sits JOIN Student s ON s.id = student JOIN Exam e ON e.id = exam"
    assert memory.sql(query).rows == [["Nia", "2026-03-06"]]
    (request,) = claude.requests
    shape = request.body["output_config"]["format"]["schema"]
    assert shape["properties"]["records"]["required"] == ["Exam", "Student", "sits"]
    assert '"enum": ["subject", "due", "room"]' in json.dumps(shape)
    assert "Moving it does not make another" in request.system
    assert request.data["turns"][0]["dates"][0]["start"].startswith("2026-03-06")


def test_claude_names_the_record_that_it_is_sure_of(claude, memory):
    memory.set_schema(PLANS)
    exam = {"type": "Exam", "values": {"subject": "physics", "due": "2026-03-06", "room": "4"}}
    write(memory, exam, at="2026-03-01")

    def moved(request):
        (known,) = request.data["records"]
        return records(
            Exam=[
                change("moved to March 9", known["id"], due="2026-03-09", clear=["room"]),
                change("never said", known["id"], delete=True),
                change("It moved", known["id"], due="soon"),
            ]
        )

    claude.queue(moved)
    told = memory.ingest("It moved to March 9.", at="2026-03-02")

    assert changes(told) == [("due", "2026-03-06", "2026-03-09"), ("room", "4", None)]
    assert ["quotation" in told.rejected[0].reason, "a date" in told.rejected[1].reason] == [
        True
    ] * 2
    assert memory.sql("SELECT count(*) FROM Exam").rows == [[1]]


def test_later_turns_of_a_window_use_the_labels_of_earlier_ones(claude, memory):
    memory.set_schema(PLANS)
    claude.queue(
        records(
            Exam=[change("one", "new-1", subject="art"), change("two", "new-1", turn=1, room="4")],
            Student=[
                change("one", "new-2", name="Nia"),
                change("two", "new-2", turn=1, name="Nya"),
            ],
            sits=[change("two", "new-3", turn=1, student="new-2", exam="new-1")],
        )
    )

    memory.ingest_batch([{"text": "one", "at": "2026-03-01"}, {"text": "two", "at": "2026-03-02"}])

    query = "SELECT name, subject, room, (SELECT count(*) FROM sits) FROM Student, Exam"
    assert memory.sql(query).rows == [["Nya", "art", "4", 1]]


def test_among_many_records_claude_sees_those_that_are_named(claude, crm):
    write(crm, *(customer(f"firm{n}") for n in range(200)), employee("Ana"), at="2026-01-01")
    claude.queue(records(("Customer", "Employee", "account")))

    crm.ingest("firm137 rang today")

    assert [known["values"]["name"] for known in claude.requests[0].data["records"]] == ["firm137"]
