"""Reading XMD, and changing a schema."""

import io

import pytest
from crm import CRM, account, customer, deleted, employee, managers, write

from hitherto import Conflict, InvalidInput


@pytest.fixture
def crm(memory):
    memory.set_schema(CRM)
    rows = [customer("Birch", plan="pro", seats=12, balance=1.5), customer("Corvid", balance=2)]
    write(memory, *rows, employee("Ana"), account("Birch", "Ana"), at="2026-01-01")
    return memory


@pytest.mark.parametrize(
    ("old", "new", "where"),
    [
        ("{ type: int }", "{ type: list }", "line 9.*objects.Customer.fields.seats.type"),
        ("default: free", "default: gold", "line 8.*plan.default"),
        ("      seats:", "      plan:", "line 9.*plan"),
        ("{ type: int }", "{ type: int, requierd: true }", "line 9.*requierd"),
        ("type: Employee,", "type: Staff,", "line 23.*relations.account.objects.manager.type"),
        ("on_delete: nullify", "on_delete: restrict", "line 23.*on_delete"),
        ("[customer]", "[client]", "line 25.*one_manager"),
        ("  Employee:\n", "  Employee: [\n", "line 1\\d.*YAML"),
        ("  account:", "  JSON_each:", "line \\d+.*SQL needs"),
        ("  account:", "  facts:", "line \\d+.*SQL needs"),
    ],
)
def test_an_error_names_its_line_and_path(memory, old, new, where):
    with pytest.raises(InvalidInput, match=where):
        memory.set_schema(CRM.replace(old, new))
    assert memory.schema().version == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_same_schema_saved_otherwise_changes_nothing(crm, encoding):
    again = crm.set_schema(io.BytesIO(CRM.replace("\n", "\r\n").encode(encoding)))

    assert (again.version, again.position, again.changes) == (1, 2, [])


def test_an_addition_just_applies_and_a_dry_run_stores_nothing(crm):
    wider = CRM.replace("      seats:", "      vip: { type: bool, default: false }\n      seats:")

    assert crm.set_schema(wider, dry_run=True).changes == ["Adds Customer.vip."]
    assert crm.schema().version == 1
    assert crm.set_schema(wider).version == 2
    assert crm.sql("SELECT vip FROM Customer").rows == [[False], [False]]


def test_a_rename_needs_a_plan_and_the_past_keeps_its_schema(backend, crm):
    renamed = CRM.replace("Customer", "Client").replace("plan:", "tier:")
    with pytest.raises(Conflict, match="Customer is gone, with 2 records"):
        crm.set_schema(renamed)

    crm.set_schema(renamed, rename={"Customer": "Client", "Customer.plan": "tier"})

    joined = "SELECT name, tier FROM Client JOIN account ON customer = Client.id"
    assert crm.sql(joined).rows == [["Birch", "pro"]]
    assert crm.record("Customer", "Birch", known_at=2).values["plan"] == "pro"
    assert managers(crm, known_at=2) == [["Birch", "Ana"]]
    assert crm.lineage("Client", "Birch").fields["tier"][0].value == "pro"
    assert crm.verify().ok


def test_retyping_loses_only_what_the_plan_allows(crm):
    whole = CRM.replace("type: float", "type: int").replace(
        "seats: { type: int", "seats: { type: str"
    )
    with pytest.raises(Conflict, match=r"Customer\.balance do not fit, such as 1\.5"):
        crm.set_schema(whole, convert=["Customer.seats", "Customer.balance"])

    crm.set_schema(whole, convert=["Customer.seats"], clear=["Customer.balance"])

    query = "SELECT seats, balance FROM Customer ORDER BY name"
    assert crm.sql(query).rows == [["12", None], [None, 2]]
    assert crm.sql(query, known_at=2).rows == [[12, 1.5], [None, 2.0]]
    assert crm.verify().ok


def test_a_dropped_field_does_not_come_back(crm):
    crm.set_schema(CRM.replace("      seats: { type: int }\n", ""), drop=["Customer.seats"])
    crm.set_schema(CRM)

    assert crm.record("Customer", "Birch").values["seats"] is None


def test_a_new_key_must_be_unique(crm):
    by_plan = CRM.replace("primary_key: [name]", "primary_key: [plan]", 1)
    write(crm, customer("Corvid", plan="pro"))
    with pytest.raises(Conflict, match="2 records of Customer would share their plan"):
        crm.set_schema(by_plan, rekey=["Customer"])

    write(crm, customer("Corvid", plan=None))
    crm.set_schema(by_plan, rekey=["Customer"])

    assert crm.record("Customer", "pro").values["name"] == "Birch"


@pytest.mark.parametrize("replaced", ["2026-02-01", "2999-01-01"])
def test_a_value_that_is_or_will_be_replaced_is_not_cleared_unasked(crm, replaced):
    write(crm, customer("Birch", balance=2), at=replaced)

    with pytest.raises(Conflict, match=r"such as 1\.5"):
        crm.set_schema(CRM.replace("type: float", "type: int"), convert=["Customer.balance"])


def test_fewer_choices_count_what_was_written_and_still_holds(crm):
    no_free = CRM.replace("free, ", "").replace(", default: free", "")
    crm.set_schema(no_free, dry_run=True)
    write(crm, customer("Corvid", plan="free"))
    write(crm, customer("Corvid", plan="pro"), at="2999-01-01")

    with pytest.raises(Conflict, match="such as 'free'"):
        crm.set_schema(no_free)


def test_no_change_leaves_records_without_a_key_of_their_own(crm):
    by_seats = CRM.replace("primary_key: [name]", "primary_key: [seats]", 1)
    with pytest.raises(Conflict, match="1 records of Customer would lack their seats"):
        crm.set_schema(by_seats, rekey=["Customer"])
    with pytest.raises(Conflict, match="would lack their name"):
        crm.set_schema(CRM.replace("type: str", "type: int", 1), clear=["Customer.name"])

    write(crm, customer("Corvid", seats=12))
    write(crm, deleted(customer("Corvid")), at="2999-01-01")
    with pytest.raises(Conflict, match="would share their seats"):
        crm.set_schema(by_seats, rekey=["Customer"])

    by_plan = CRM.replace("primary_key: [name]", "primary_key: [plan]", 1)
    crm.set_schema(by_plan, rekey=["Customer"])
    with pytest.raises(Conflict, match="would share their plan"):
        crm.set_schema(by_plan.replace("default: free", "default: pro"))
