"""Running the projector over every namespace."""

from threading import Event

from .audit import namespaces
from .engine import Engine


def project(engine: Engine, until: Event | None) -> None:
    while True:
        for namespace in namespaces(engine).namespaces:
            engine.projector.catch_up(namespace.name, namespace.position)
        if until is None or until.wait(0.5):
            return
