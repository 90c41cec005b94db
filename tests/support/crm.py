"""The example schema, and short ways to write and read under it."""

from paths import ROOT

CRM = (ROOT / "examples/crm.yml").read_text(encoding="utf-8")


def customer(name, **values):
    return {"type": "Customer", "values": {"name": name, **values}}


def employee(name, **values):
    return {"type": "Employee", "values": {"name": name, **values}}


def account(customer, manager):
    return {"type": "account", "values": {"customer": customer, "manager": manager}}


def deleted(record):
    return record | {"delete": True}


def write(memory, *records, **options):
    written = memory.write_records(records, **options)
    assert written.rejected == []
    return written


def changes(result):
    return [(change.field, change.before, change.after) for change in result.changed]


def managers(memory, **clocks):
    query = """SELECT c.name, e.name FROM account JOIN Customer c ON c.id = customer
        LEFT JOIN Employee e ON e.id = manager ORDER BY 1, 2"""
    return memory.sql(query, **clocks).rows
