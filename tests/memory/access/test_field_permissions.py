"""Field permissions: a hidden value shows nowhere."""

import io

import pytest
from crm import CRM, account, customer, deleted, employee, write
from doors import keyed

from hitherto import Conflict, HithertoError, InvalidInput

PEOPLE = """
xmd_version: v1
objects:
  Person:
    fields:
      name: { type: str }
      born: { type: int }
      team: { type: str }
      note: { type: str }
      salary: { type: int, required: true }
    primary_key: [name, born]
"""
DAYS = [f"2020-01-0{day}" for day in range(1, 5)]


def person(identity, **values):
    return {"type": "Person", "id": identity, "values": values}


def reasons(written):
    return [each.reason for each in written.rejected]


def all_that_is_seen(memory):
    """The answer to each thing that a key might try, less the times and ids of the trying."""
    now = {"as_of": "2021-01-01"}
    queries = [
        "SELECT * FROM Person",
        "SELECT rowid, * FROM Person_history",
        "SELECT sql FROM sqlite_master",
        "SELECT born FROM Person",
        "SELECT * FROM facts",
        "SELECT * FROM pragma_table_info('Person')",
    ]
    writes = [
        person("p1", team="blue"),
        person("p1", name="Bo"),
        person("p1", salary=100),
        person("p9", team="red"),
        person("p1") | {"delete": True},
        {"type": "Person", "values": {"name": "Ada", "born": 1990, "team": "red"}},
        {"type": "Person", "key": {"name": "Ada", "born": 1990}, "values": {"team": "red"}},
    ]
    tries = [
        lambda: memory.schema(),
        *(lambda q=query: memory.sql(q, **now) for query in queries),
        lambda: memory.records("Person", limit=1, **now),
        lambda: memory.records("Person", {"salary >": 150}, **now),
        lambda: memory.record("Person", "p1", **now),
        lambda: memory.record("Person", {"name": "Ada", "born": 1990}, **now),
        lambda: memory.lineage("Person", "p1", **now),
        lambda: memory.write_records(writes, at=DAYS[3], episode="mine"),
        lambda: memory.load_records(io.BytesIO(b"id,born\np1,1990"), type="Person"),
        lambda: memory.sql(queries[1], **now),
        lambda: memory.sql(queries[1], known_at=2, **now),
    ]
    seen = []
    for attempt in tries:
        try:
            seen.append(attempt().model_dump_json())
        except HithertoError as error:
            seen.append(repr(error))
    return seen


@pytest.mark.embedded_will_do
def test_two_worlds_that_differ_in_hidden_values_look_the_same(backend, memory):
    worlds = {
        "one": ([1990, 1991], 100, {"salary": 200}, "Ann"),
        "two": ([1985, 1970], None, {"born": 1986}, "Ben"),
    }
    seen = []
    for name, (born, salary, change, speaker) in worlds.items():
        world = memory.in_namespace(name)
        world.set_schema(PEOPLE)
        paid = {"salary": salary} if salary else {}
        first = person("p1", name="Ada", born=born[0], team="red", **paid)
        second = person("p2", name="Bo", born=born[1], team="red")
        order = [first, second] if salary else [second, first]
        write(world, *order, at=DAYS[0], episode="load", speaker=speaker)
        write(world, person("p1", **change), at=DAYS[1 if salary else 2])
        key = keyed(world, name, role="write", write_fields=["Person.team", "Person.name"])
        seen.append([each.replace(f'"api_key":"{name}"', "") for each in all_that_is_seen(key)])

    assert seen[0] == seen[1]
    assert '"after":"blue"' in seen[0][12]
    assert "salary" not in seen[0][0] + seen[0][3] + seen[0][9] + seen[0][11]


def test_a_key_writes_only_its_fields(memory):
    memory.set_schema(CRM)
    write(memory, customer("Delta", balance=9.5), employee("Eve"), account("Delta", "Eve"))
    fields = {"read_fields": ["Customer.name", "Customer.plan"], "write_fields": ["Customer.seats"]}
    key = keyed(memory, "support", role="write", **fields)
    rename = {"type": "Customer", "key": "Delta", "values": {"name": "Echo"}}
    refused = [customer("Delta", plan="pro"), customer("New", seats=1), rename]
    refused += [deleted(customer("Delta")), account("Delta", "Eve"), customer("Delta", balance=0)]

    written = key.write_records([customer("delta", seats=5), *refused])

    assert [each.index for each in written.accepted] == [0]
    assert written.accepted[0].missing == []
    assert reasons(written)[:3] == [
        f"This key may not write {name} of Customer." for name in ("plan", "name", "name")
    ]
    assert key.record("Customer", "Delta").values == {"name": "Delta", "plan": "free", "seats": 5}
    assert memory.record("Customer", "Delta").values["balance"] == 9.5
    assert memory.lineage("Customer", "Delta").fields["seats"][0].sources[0].api_key == "support"


def test_links_and_deletes_need_all_that_they_change(memory):
    memory.set_schema(CRM)
    write(memory, customer("Delta"), employee("Eve"))
    alone = keyed(memory, "alone", role="write", write_fields=["Customer.*"])
    paths = {"write_fields": ["Customer.*", "account.*"], "read_fields": ["Employee.email"]}
    linked = keyed(memory, "linked", role="write", **paths)
    (eve,) = linked.records("Employee").records

    assert "There is no Employee" in reasons(linked.write_records([account("Delta", "Eve")]))[0]
    write(linked, account("Delta", eve.id))
    assert "relations" in reasons(alone.write_records([deleted(customer("Delta"))]))[0]
    write(linked, deleted(customer("Delta")))


def test_lineage_has_no_source_text(memory):
    memory.set_schema(CRM)
    memory.ingest("Delta is on the Pro plan.", speaker="Zed")
    assert "Zed" in memory.lineage("Customer", "Delta").model_dump_json()

    seen = keyed(memory, read_fields=["Customer.*"]).lineage("Customer", "Delta")

    (source,) = seen.fields["plan"][0].sources
    assert (source.words, source.span, source.speaker) == (None, None, None)


def test_a_field_is_hidden_in_the_past_under_its_old_name(memory):
    memory.set_schema(PEOPLE)
    then = write(memory, person("p1", name="Ada", born=1990, team="red", note="Secret")).position
    renamed = PEOPLE.replace("team:", "diagnosis: { type: str }\n      squad:")
    memory.set_schema(renamed, rename={"Person.note": "diagnosis", "Person.team": "squad"})

    key = keyed(memory, read_fields=["Person.note", "Person.squad"])

    assert key.record("Person", "p1", known_at=then).values == {"team": "red"}
    assert key.record("Person", "p1").values == {"squad": "red", "note": None}
    with pytest.raises(InvalidInput):
        key.sql("SELECT note FROM Person", known_at=then)


def test_a_retry_of_anothers_write_confirms_no_guess(memory):
    memory.set_schema(CRM)
    write(memory, customer("Delta", seats=5), episode="first")
    key = keyed(memory, role="write", write_fields=["Customer.name"])

    for guess in (4, 5):
        with pytest.raises(Conflict):
            key.write_records([customer("Delta", seats=guess)], episode="first")
