"""Writing and reading typed records."""

import gc
import io
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from crm import CRM, account, changes, customer, deleted, employee, managers, write

from hitherto import Conflict, InvalidInput, NotFound, TooLarge
from hitherto.events.types import EpisodeRetracted

RELABELLED = {"Customer.name": "label", "Employee.name": "label"}
NOTES = "objects: {Note: {fields: {text: {type: str, required: true}, done: {type: bool}}}}"


@pytest.fixture
def crm(memory):
    memory.set_schema(CRM)
    return memory


@pytest.mark.embedded_will_do
def test_a_field_is_kept_cleared_or_defaulted(backend, crm):
    first = write(crm, customer("Birch", plan="Pro", seats="12"), at="2026-01-01")
    second = write(crm, customer(" BIRCH", balance=5), at="2026-02-01")
    third = write(crm, customer(" BIRCH", seats=None, plan=None), at="2026-03-01")

    assert [w.accepted[0].outcome for w in (first, second, third)] == [
        "created",
        "updated",
        "updated",
    ]
    assert len({w.accepted[0].id for w in (first, second, third)}) == 1
    assert first.accepted[0].missing == ["renewal_date"]
    assert changes(third) == [("plan", "pro", "free"), ("seats", 12, None)]
    then = crm.record("Customer", "birch", as_of="2026-02-15").values
    assert (then["plan"], then["seats"], then["balance"]) == ("pro", 12, 5.0)
    assert crm.verify().ok


@pytest.mark.embedded_will_do
def test_a_late_write_takes_its_place_and_a_retraction_removes_it(backend, crm):
    write(crm, customer("Birch", seats=1), at="2026-01-01")
    before = write(crm, customer("Birch", seats=3), at="2026-03-01").position
    digest = crm.digest().digest
    late = write(crm, customer("Birch", seats=2), at="2026-02-01", speaker="Ana")

    def seats(**clocks):
        return crm.sql("SELECT seats FROM Customer", **clocks).rows

    assert seats() == [[3]]
    assert seats(as_of="2026-02-15") == [[2]]
    assert seats(as_of="2026-02-15", known_at=before) == [[1]]
    held = crm.lineage("Customer", "Birch").fields["seats"]
    assert [(each.value, each.sources[0].speaker) for each in held] == [
        (1, None),
        (2, "Ana"),
        (3, None),
    ]
    assert held[0].ended_by.episode == late.episodes[0]
    assert crm.digest().digest != digest
    crm.retract(late.episodes[0])
    assert seats(as_of="2026-02-15") == [[1]]
    assert crm.digest().digest == digest


@pytest.mark.embedded_will_do
def test_an_id_and_its_links_survive_a_rename(backend, crm):
    made = write(crm, customer("Birch"), employee("Ana"), account("Birch", "Ana"))
    write(crm, customer("Birch Labs") | {"key": "Birch"})
    write(crm, customer("Birch"))

    assert crm.record("Customer", "Birch Labs").id == made.accepted[0].id
    assert crm.record("Customer", "Birch").id != made.accepted[0].id
    assert managers(crm) == [["Birch Labs", "Ana"]]
    clash = crm.write_records([customer("Birch") | {"id": made.accepted[0].id}])
    assert "Another Customer" in clash.rejected[0].reason


@pytest.mark.embedded_will_do
def test_keys_and_on_delete_govern_links(backend, crm):
    people = [customer("Birch"), customer("Corvid"), employee("Ana"), employee("Bo")]
    write(crm, *people, account("Birch", "Ana"), account("Corvid", "Ana"), at="2026-01-01")
    write(crm, account("Birch", "Bo"), at="2026-02-01")
    assert managers(crm) == [["Birch", "Bo"], ["Corvid", "Ana"]]

    gone = write(crm, deleted(employee("Ana")), deleted(customer("Birch")), at="2026-03-01")

    assert managers(crm) == [["Corvid", None]]
    assert crm.sql("SELECT count(*) FROM account").rows == [[1]]
    assert managers(crm, as_of="2026-01-15") == [["Birch", "Ana"], ["Corvid", "Ana"]]
    crm.retract(gone.episodes[0])
    assert managers(crm) == [["Birch", "Bo"], ["Corvid", "Ana"]]
    write(crm, {"type": "account", "values": {"manager": "Bo"}, "delete": True})
    assert managers(crm) == [["Corvid", "Ana"]]
    assert crm.verify().ok


def test_without_a_key_the_id_is_the_only_identity(memory):
    memory.set_schema(NOTES)
    note = {"type": "Note", "values": {"text": "Call Bo"}}
    first, _ = write(memory, note, note).accepted
    write(memory, {"type": "Note", "id": first.id, "values": {"done": True}}, note | {"id": "mine"})

    assert memory.sql("SELECT done FROM Note ORDER BY done").rows == [[None], [None], [True]]
    assert memory.record("Note", "mine").values["text"] == "Call Bo"
    slip = memory.write_records([{"type": "Note", "id": "mien", "values": {"done": True}}])
    assert "There is no Note with the id mien" in slip.rejected[0].reason


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"type": "Client", "values": {}}, "is not a record type"),
        (customer("Elm", colour="red"), "is not a field of Customer"),
        (customer("Elm", plan="gold"), "one of free, pro, enterprise"),
        (customer("Elm", seats=1.5), "a whole number"),
        (customer("Elm", seats=True), "a whole number"),
        (customer("Elm", balance=float("nan")), "a number"),
        (customer("Elm", renewal_date="2026-02-30"), "a date"),
        (customer("Elm", renewal_date=None), "cannot be cleared"),
        (customer(" "), "cannot be empty"),
        ({"type": "Customer", "values": {"seats": 1}}, "whole key: name"),
        (deleted(customer("Elm")), "There is no Customer"),
        (account("Birch", "Nobody"), "There is no Employee"),
        ("Birch", "must be an object"),
    ],
)
def test_a_bad_record_is_rejected_and_the_others_land(crm, record, reason):
    written = crm.write_records([customer("Birch"), record])

    assert [each.index for each in written.accepted] == [0]
    assert [(each.index, reason in each.reason) for each in written.rejected] == [(1, True)]
    assert crm.sql("SELECT name FROM Customer").rows == [["Birch"]]


def test_a_write_can_be_conditional_and_retried(backend, crm):
    first = write(crm, customer("Birch", seats=1), episode="w1", if_position=1)

    with pytest.raises(Conflict, match="at position 2, not 1"):
        crm.write_records([customer("Birch", seats=2)], if_position=1)
    assert write(crm, customer("Birch", seats=1), episode="w1", if_position=1) == first
    with pytest.raises(Conflict, match="other content"):
        crm.write_records([customer("Birch", seats=2)], episode="w1")
    with pytest.raises(TooLarge):
        crm.write_records([customer("Birch")] * 10_001)
    assert crm.stats().position == 2


def test_racing_writers_of_one_key_make_one_record(backend, crm, open_memory):
    writers = [crm, open_memory(), open_memory()]

    def race(writer):
        return [write(writer, customer(f"c{n}")).accepted[0].id for n in range(5)]

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(race, writers)

    assert others == [first, first]
    assert crm.sql("SELECT count(*) FROM Customer").rows == [[5]]


def test_a_bulk_write_leaves_the_collector_running(crm):
    assert len(write(crm, *(customer(f"c{n}") for n in range(1_000))).changed) == 2_000
    assert gc.isenabled()


def test_pages_are_filtered_and_stand_still(crm):
    write(crm, *(customer(f"c{n}", seats=n, plan="pro" if n else None) for n in range(5)))

    first = crm.records("customer", {"plan": "PRO", "seats <": 4}, limit=2)
    write(crm, customer("b", plan="pro", seats=1))
    second = crm.records("customer", {"plan": "PRO", "seats <": 4}, limit=2, cursor=first.next)

    assert [r.values["name"] for r in (*first.records, *second.records)] == ["c1", "c2", "c3"]
    assert second.next is None
    assert len(crm.records("Customer", {"balance": None}).records) == 6
    with pytest.raises(NotFound):
        crm.record("Customer", "c9")
    with pytest.raises(InvalidInput, match="not a field"):
        crm.records("Customer", {'name" OR 1 --': "x"})


def test_search_and_context_find_a_record_as_it_was(backend, crm):
    first = write(crm, customer("Birch", plan="pro"), customer("Corvid"), at="2026-01-01")
    write(crm, customer("Birch", plan="enterprise"), at="2026-03-01")

    def plans(**options):
        return [hit.values["plan"] for hit in crm.search("Birch's plan?", **options).results]

    assert plans() == ["enterprise"]
    assert plans(as_of="2026-02-01") == ["pro"]
    assert sorted(plans(all=True)) == ["enterprise", "pro"]
    assert plans(kinds=["fact", "episode"]) == plans(agent="other") == []
    assert crm.search("volcanoes of Iceland").results == []
    assert crm.search("Birch", as_of="2026-02-01").results[0].sources == first.episodes
    assert "plan: enterprise" in crm.context("Birch's plan").text


def test_cypher_joins_a_type_with_a_space_in_its_name(backend, memory):
    memory.set_schema(CRM.replace("Employee", "Team member"))
    write(
        memory,
        customer("Birch"),
        employee("Ana") | {"type": "Team member"},
        account("Birch", "Ana"),
    )

    joined = memory.cypher("MATCH (:Link)-[:JOINS]->(r:Record) RETURN r.type ORDER BY r.type")

    assert joined.rows == [["Customer"], ["Team member"]]


def test_cypher_sees_records_and_links(backend, crm):
    write(crm, customer("Birch"), employee("Ana"), employee("Bo"), account("Birch", "Ana"))
    write(crm, customer("Birch", plan="pro"), account("Birch", "Bo"), deleted(employee("Ana")))
    joined = """MATCH (c:Record {type: 'Customer'})<-[:JOINS]-(:Link)-[:JOINS]->(e:Record)
        WHERE 'plan=pro' IN c.fields AND e.type = 'Employee' RETURN e.text"""

    for _ in range(2):
        assert crm.cypher(joined).rows == [["Employee (name: Bo)"]]
        assert crm.cypher("MATCH (r:Record) RETURN count(r), count(r.valid_to)").rows == [[3, 1]]
        crm.rebuild()


def test_a_key_that_only_names_a_record_does_not_respell_it(crm):
    write(crm, customer(" Birch "))

    assert changes(write(crm, customer("BIRCH", seats=1))) == [("seats", None, 1)]
    respelled = write(crm, customer("BIRCH") | {"key": "birch"})
    assert changes(respelled) == [("name", "Birch", "BIRCH")]


@pytest.mark.parametrize("how", ["retracted", "deleted"])
@pytest.mark.embedded_will_do
def test_an_update_keeps_its_key_when_the_first_write_goes(backend, crm, how):
    first = write(crm, customer("Birch", balance=1), at="2026-01-01")
    update = {"type": "Customer", "id": first.accepted[0].id, "values": {"seats": 2}}
    write(crm, update, at="2026-03-01")
    crm.set_schema(CRM.replace("name", "label"), rename=RELABELLED)

    if how == "retracted":
        crm.retract(first.episodes[0])
    else:
        write(crm, deleted(update), at="2026-02-01")

    assert crm.sql("SELECT label, seats, balance FROM Customer").rows == [["Birch", 2, None]]
    assert crm.verify().ok


def test_a_later_update_does_not_undo_a_late_rename(crm):
    write(crm, customer("Birch"), at="2026-01-01")
    write(crm, customer("Birch", seats=2), at="2026-03-01")
    write(crm, customer("Elm") | {"key": "Birch"}, at="2026-02-01")

    assert crm.sql("SELECT name, seats FROM Customer").rows == [["Elm", 2]]
    assert crm.verify().ok


@pytest.mark.embedded_will_do
def test_a_late_link_ends_where_a_later_one_takes_its_key(backend, memory):
    memory.set_schema(CRM + "      one_customer: [manager]\n")
    write(memory, customer("Birch"), customer("Elm"), employee("Ana"), at="2026-01-01")
    write(memory, account("Birch", "Ana"), at="2026-03-01")
    late = write(memory, account("Elm", "Ana"), at="2026-02-01")

    assert managers(memory, as_of="2026-02-15") == [["Elm", "Ana"]]
    assert managers(memory) == [["Birch", "Ana"]]
    memory.retract(late.episodes[0])
    assert managers(memory, as_of="2026-02-15") == []
    assert memory.verify().ok


def test_a_number_is_stored_exactly_or_rejected(crm):
    write(crm, customer("Birch", balance=Decimal("1.25")))
    unsound = [customer(float("nan")), customer("Elm", balance="12345678901234567891")]

    assert crm.record("Customer", "Birch").values["balance"] == 1.25
    assert crm.write_records(unsound).accepted == []


def test_a_retracted_write_is_not_reported_as_made_again(crm):
    write(crm, customer("Birch"), episode="w1")
    crm.retract("w1")

    with pytest.raises(Conflict, match="was retracted"):
        write(crm, customer("Birch"), episode="w1")


@pytest.mark.embedded_will_do
@pytest.mark.parametrize("undo", ["retract", "erase"])
@pytest.mark.parametrize("freed_by", ["rename", "delete"])
def test_no_write_is_taken_away_if_two_records_would_share_a_key(backend, crm, undo, freed_by):
    (old,) = write(crm, customer("Birch", seats=1), at="2026-01-01").accepted
    (new,) = write(crm, customer("Ash", seats=2), at="2026-01-01").accepted
    if freed_by == "rename":
        write(crm, customer("Elm") | {"key": "Birch"}, at="2026-02-01", episode="freed")
    else:
        write(crm, deleted(customer("Birch")), at="2026-02-01", episode="freed")
    position = write(crm, customer("Birch") | {"id": new.id}, at="2026-03-01").position

    with pytest.raises(Conflict, match=f"{old.id} and {new.id} would share a key from 2026-03-01"):
        getattr(crm, undo)("freed")

    assert crm.position().position == position
    write(crm, customer("Oak") | {"id": new.id}, at="2026-03-01")
    getattr(crm, undo)("freed")
    assert crm.sql("SELECT name, seats FROM Customer ORDER BY 1").rows == [["Birch", 1], ["Oak", 2]]


def test_a_key_that_an_older_release_left_on_two_records_names_neither(crm):
    (old,) = write(crm, customer("Birch", seats=1)).accepted
    renamed = write(crm, customer("Elm") | {"key": "Birch"})
    (new,) = write(crm, customer("Birch", seats=2)).accepted
    crm._engine.journal.append("default", [EpisodeRetracted(episode=renamed.episodes[0])])

    with pytest.raises(InvalidInput, match=f"share this key: {old.id} and {new.id}"):
        crm.record("Customer", "Birch")
    by_key = crm.write_records([customer("Birch", seats=3), deleted(customer("Birch"))])
    assert ["share this key" in each.reason for each in by_key.rejected] == [True, True]
    crm.retract(write(crm, {"type": "Customer", "id": old.id, "values": {"seats": 4}}).episodes[0])
    write(crm, customer("Oak") | {"id": new.id})
    assert crm.record("Customer", "Birch").id == old.id


def test_a_backdated_delete_says_whether_the_record_is_gone(crm):
    def outcome(name, at):
        return write(crm, deleted(customer(name)), at=at).accepted[0].outcome

    write(crm, customer("Birch"), customer("Elm"), at="2026-01-01")
    write(crm, customer("Birch", seats=5), customer("Elm", seats=5), at="2026-05-01")

    assert outcome("Birch", "2026-03-01") == "interrupted"
    assert [outcome("Elm", "2026-06-01"), outcome("Elm", "2026-03-01")] == ["deleted"] * 2
    assert crm.sql("SELECT name FROM Customer").rows == [["Birch"]]
    assert crm.records("Customer", as_of="2026-04-01").records == []


@pytest.mark.embedded_will_do
def test_a_delete_that_a_scheduled_update_would_undo_is_rejected(backend, crm):
    write(crm, customer("Birch"))
    write(crm, customer("Birch", seats=9), at="2999-01-01")

    (refused,) = crm.write_records([deleted(customer("Birch"))]).rejected

    assert "scheduled for 2999-01-01" in refused.reason
    write(crm, deleted(customer("Birch")), at="2999-01-01")
    write(crm, deleted(customer("Birch")))
    assert crm.records("Customer").records == []
    assert crm.records("Customer", as_of="3000-01-01").records == []


def test_a_number_too_long_to_spell_is_bad_input(crm):
    endless = 10**5_000
    unsound = [customer(endless), customer("A") | {"id": endless}, account(endless, "Ana")]

    assert len(crm.write_records(unsound).rejected) == 3
    for call in (
        lambda: crm.records("Customer", {endless: 1}),
        lambda: crm.search("a", top_k=endless),
        lambda: crm.search("a", agent=endless),
        lambda: crm.search("a", known_at=endless),
        lambda: crm.ingest("a", metadata={"n": endless}),
    ):
        with pytest.raises(InvalidInput, match="digits"):
            call()


def test_a_field_called_records_is_not_taken_for_the_list_of_them(memory):
    memory.set_schema("objects: {Band: {fields: {name: {type: str}, records: {type: int}}}}")
    rows = b'{"name": "Low", "records": 13}\n{"name": "Can", "records": 11}\n'

    assert not memory.load_records(io.BytesIO(rows), type="Band").rejected
    assert memory.sql("SELECT sum(records) FROM Band").rows == [[24]]
