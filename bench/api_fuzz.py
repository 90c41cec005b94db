"""Schemathesis against every operation of the OpenAPI document, in search of a 5xx.

    python bench/api_fuzz.py [--requests 8000] [--seed 0] [--only REGEX]

The requests are shared out evenly, so a new route adds little time. Some fit the document and
some break it. Each operation gets a home of its own with facts, records and a dream in it, and
some requests name those. They carry an admin key. The application runs in this process, which may
open no connection.
"""

import argparse
import contextlib
import re
import shutil
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Unsatisfiable
from processes import ROOT, keep_to_local_parts, report
from schemathesis import GenerationMode
from starlette.testclient import TestClient

from hitherto import Memory
from hitherto.api.server import create_app

_WAITS = "GET /v1/namespaces/{namespace}/position"
"""It waits for a position, and by design answers 503 if that does not come."""
_SHORT = 20
_TURNED_AWAY = {401, 403, 429}
# What the document can only call a string, and so would hardly ever be generated.
_TIMES = ["2025-03-01", "0001-01-01T00:00+14:00", "9999-12-31", "9999-12-31T23:59:59-12:00"]
_QUERIES = ["Ada", "SELECT * FROM Customer"]


def fill(home: Path) -> dict[str, list[str]]:
    """Returns values worth sending, by the name of a parameter or a field."""
    with Memory(home) as memory:
        memory.set_schema(ROOT / "examples/crm.yml")
        memory.write_records([{"type": "Customer", "values": {"name": "Norvik"}}])
        memory.ingest("Ada lives in Oslo. Ada flies to Lima on May 4.", at="2025-01-10", id="e1")
        fact = memory.ingest("Ada lives in Cork.", at="2025-06-10", id="e2").facts[0]
        dream = memory.dream()
    known = {"namespace": ["default"], "query": _QUERIES, "name": ["Ada", "Norvik"]}
    known |= {"type": ["Customer"], "episode": ["e1"], "fact": [fact.id], "dream": [dream.id]}
    known["id"] = ["e1", "Norvik", fact.id, dream.id]
    known["text"] = ["Ada moved to Pune last May.", "Ada is allergic to sesame until Friday."]
    return known | dict.fromkeys(("at", "as_of", "known_at", "now", "since", "until"), _TIMES)


class Trial:
    def __init__(self, scratch: Path, seed: int) -> None:
        self._scratch, self._seed = scratch, seed
        self._known = fill(scratch / "filled")
        with Memory(scratch / "filled") as memory:
            memory.create_key("Ada")
            admin = memory.create_key("trial", role="admin", namespaces=["*"], rate=100_000)
        self._headers = {"Authorization": f"Bearer {admin.secret}"}
        self.statuses = Counter[int]()
        self.problems: dict[str, str] = {}

    def operations(self) -> list[Any]:
        with Memory(self._scratch / "filled") as memory:
            self._app = create_app(memory)
        document = self._app.openapi()
        for media_type in _file_types(document):
            schemathesis.serializer(media_type)(_as_a_file)
        schema = schemathesis.openapi.from_dict(document)
        schema.config.generation.update(with_security_parameters=False)
        return [each.ok() for each in schema.get_all_operations()]

    def run(self, operation: Any, requests: int) -> None:
        answers = Counter[int]()
        # Generating paths and wrong parameters takes most of the time, so a short run does not.
        is_short = requests < _SHORT
        modes = [GenerationMode.POSITIVE] if is_short and not operation.body else GenerationMode
        path = {each.name: "x" for each in operation.path_parameters}
        fixed = {"path_parameters": path} if is_short and path else {}
        with self._client() as client:
            for mode in modes:

                @seed(self._seed)
                @settings(
                    max_examples=requests // len(modes),
                    phases=[Phase.generate],
                    database=None,
                    deadline=None,
                    suppress_health_check=list(HealthCheck),
                )
                @given(
                    operation.as_strategy(generation_mode=mode, **fixed),
                    st.randoms(use_true_random=True),
                )
                def send(case: Any, chance: Any) -> None:
                    self._name_what_exists(case, chance)
                    answers[self._status(client, case)] += 1

                with contextlib.suppress(Unsatisfiable, schemathesis.core.control.SkipTest):
                    send()  # An operation without inputs cannot be sent wrongly.
        if not answers.keys() - _TURNED_AWAY:
            self.problems[operation.label] = f"no request reached it: {dict(answers)}"
        self.statuses += answers

    @contextlib.contextmanager
    def _client(self) -> Iterator[TestClient]:
        home = shutil.copytree(self._scratch / "filled", self._scratch / "home")
        with Memory(home) as memory:
            self._app.state.memory = memory
            with TestClient(self._app, "http://127.0.0.1", headers=self._headers) as client:
                yield client
        shutil.rmtree(home)

    def _name_what_exists(self, case: Any, chance: Any) -> None:
        for part in (case.path_parameters, case.query, case.body):
            for name in sorted(self._known.keys() & part) if isinstance(part, dict) else ():
                if chance.random() < (0.9 if name == "namespace" else 0.7):
                    part[name] = chance.choice(self._known[name])

    def _status(self, client: TestClient, case: Any) -> int:
        waits = case.operation.label == _WAITS
        if waits:
            case.query = {**(case.query or {}), "timeout_s": 0}
        made = case.as_transport_kwargs(base_url="http://127.0.0.1")
        request = {name: made.get(name) for name in ("params", "headers", "json")}
        try:
            response = client.request(
                made["method"], made["url"], content=made.get("data") or None, **request
            )
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            status, cause = 500, f"{error!r} at {last.filename}:{last.lineno}"
        else:
            status, cause = response.status_code, response.text
        if status >= 500 and not (waits and status == 503):
            self.problems.setdefault(case.operation.label, f"{status} {cause:.400} {made!r:.900}")
        return status


def _file_types(document: Any) -> set[str]:
    operations = (each for methods in document["paths"].values() for each in methods.values())
    taken = {name for each in operations for name in each.get("requestBody", {}).get("content", ())}
    return taken - {"application/json"}


def _as_a_file(context: object, value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")


def _refuse_connections(event: str, arguments: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise ConnectionRefusedError("A generated address must reach nobody.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=8000, help="at least 4 an operation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="matched against `POST /path`")
    asked = parser.parse_args()
    keep_to_local_parts()
    set_hypothesis_home_dir(ROOT / ".hypothesis")
    sys.addaudithook(_refuse_connections)
    with TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        trial = Trial(Path(scratch), asked.seed)
        operations = [each for each in trial.operations() if re.search(asked.only, each.label)]
        for operation in operations:
            trial.run(operation, max(asked.requests // len(operations), 4))
    report(
        {"operations": len(operations), "answers": dict(sorted(trial.statuses.items()))},
        [f"{label}: {problem}" for label, problem in trial.problems.items()],
    )


if __name__ == "__main__":
    main()
