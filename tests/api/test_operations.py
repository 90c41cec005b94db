"""The table of operations, and the notes that the doors keep beside it by name."""

from hitherto.api.client import exchanges
from hitherto.api.http import handlers, models, openapi, routes
from hitherto.api.operations import ENDPOINTS


def test_whatever_a_door_notes_by_name_exists():
    """A note on a name that has changed would silently stop applying."""
    arguments = {
        name
        for each in ENDPOINTS.values()
        for argument in (*each.parameters, *each.places.values())
        for name in (argument, f"{each.name}.{argument}", f"{each.method.__name__}.{argument}")
    }
    read = {f"{name}.{argument}" for name, each in routes._READERS.items() for argument in each}
    by_route = (handlers.HANDLERS, exchanges._STEPS, models._BASES, routes._NEEDS_A_BODY)

    assert {*openapi._BY_NAME, *models._TYPES, *read} - arguments == set()
    assert {name for table in by_route for name in table} - ENDPOINTS.keys() == set()
