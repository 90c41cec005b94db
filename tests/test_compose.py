"""The compose file, as the compose client reads it, run as plain processes on loopback."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
from backends import eventually, servers

ROOT = Path(__file__).parent.parent
DOCKERFILE = (ROOT / "Dockerfile").read_text()
PASSWORD = secrets.token_hex(12)


@pytest.fixture(scope="module")
def compose():
    """Runs `docker compose config`, which needs no engine."""
    cached = servers.CACHE / "compose" / "bin" / "docker-compose"
    if shutil.which("docker") and succeeds(["docker", "compose", "version"]):
        client = ["docker", "compose"]
    elif cached.exists() or shutil.which("micromamba"):
        client = [cached]
        if not cached.exists():
            create = ["micromamba", "create", "-y", "-q", "-p", cached.parent.parent]
            subprocess.run([*create, "-c", "conda-forge", "docker-compose"], check=True)
    else:
        pytest.skip("needs `docker compose`, or micromamba to fetch it")

    def config(**variables):
        command = [*client, "--env-file", os.devnull, "config", "--format", "json"]
        environment = {name: os.environ.get(name, "") for name in ("PATH", "HOME")} | variables
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    return config


@pytest.fixture(scope="module")
def services(compose):
    done = compose(NEO4J_PASSWORD=PASSWORD)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def succeeds(command, **options):
    return subprocess.run(command, capture_output=True, **options).returncode == 0


def server_settings(environment, prefix):
    """The images' rule: one underscore stands for a dot, and two for an underscore."""
    return {
        name.removeprefix(prefix).lower().replace("_", ".").replace("..", "_"): value
        for name, value in environment.items()
        if name != "NEO4J_AUTH"
    }


def test_there_is_no_default_password(compose):
    done = compose()

    assert done.returncode != 0
    assert "NEO4J_PASSWORD" in done.stderr


def test_services_are_watched_kept_and_published_on_loopback_alone(services):
    assert set(services) == {"kafka", "neo4j", "projector", "api"}
    assert all(each["healthcheck"]["test"] and each["volumes"] for each in services.values())
    ports = [port for each in services.values() for port in each.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    kafka = services["kafka"]
    assert "ports" not in kafka
    assert kafka["environment"]["KAFKA_LOG_DIRS"] == kafka["volumes"][0]["target"]


def test_the_images_are_the_versions_under_test(services):
    assert services["kafka"]["image"] == f"apache/kafka:{servers.KAFKA_VERSION}"
    line = servers.NEO4J_VERSION.rpartition(".")[0]
    assert services["neo4j"]["image"] == f"neo4j:{line}-community"


def test_the_image_gets_every_package_and_locked_extra():
    let_in = set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    (lock,) = re.findall(r"^COPY (requirements/\S+)", DOCKERFILE, re.MULTILINE)
    locked = re.findall(r"^([\w-]+)==", (ROOT / lock).read_text(), re.MULTILINE)

    assert {lock, *(path.parent.name for path in ROOT.glob("*/__init__.py"))} <= let_in
    assert {"kafka-python", "neo4j", "anthropic", "setuptools"} <= set(locked)


def test_its_commands_and_settings_work_together(services, new_server, tmp_path):
    kafka, neo4j, api_port = new_server("kafka"), new_server("neo4j"), servers.free_port()
    here = {
        "0.0.0.0:9092": kafka.address,
        "kafka:9092": kafka.address,
        "127.0.0.1:9093": f"127.0.0.1:{kafka.controller_port}",
        "/var/lib/kafka/data": str(kafka.folder / "data"),
        "bolt://neo4j:7687": neo4j.url,
        '"0.0.0.0"': '"127.0.0.1"',
        "8642": str(api_port),
    }
    pattern = "|".join(map(re.escape, here))
    moved = json.loads(re.sub(pattern, lambda found: here[found[0]], json.dumps(services)))
    kafka.config = server_settings(moved["kafka"]["environment"], "KAFKA_")
    neo4j.config = server_settings(moved["neo4j"]["environment"], "NEO4J_")
    neo4j.password = services["neo4j"]["environment"]["NEO4J_AUTH"].removeprefix("neo4j/")
    entrypoint = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])

    def environment(name):
        own = {"HITHERTO_HOME": str(tmp_path / name), "HITHERTO_EMBEDDINGS": "none"}
        return {"PATH": str(Path(sys.executable).parent)} | own | moved[name]["environment"]

    def is_healthy(name):
        return succeeds(moved[name]["healthcheck"]["test"][1:], env=environment(name))

    with ExitStack() as stack:
        for server in (kafka, neo4j):
            stack.callback(server.kill)
            server.launch()
        kafka.wait()
        neo4j.wait()
        processes = []
        for name in ("api", "projector"):
            command = [*entrypoint, *moved[name]["command"]]
            processes.append(subprocess.Popen(command, env=environment(name)))
            stack.callback(processes[-1].kill)
            eventually(lambda name=name: is_healthy(name))
        client = stack.enter_context(
            httpx2.Client(base_url=f"http://127.0.0.1:{api_port}", trust_env=False, timeout=60)
        )
        client.post("/v1/namespaces/ada/episodes", json={"text": "Ada lives in Oslo."})
        found = client.post("/v1/namespaces/ada/search", json={"query": "Where does Ada live?"})
        assert "Oslo" in found.json()["results"][0]["text"]

        neo4j.kill()
        assert not is_healthy("api")
        assert not is_healthy("projector")
        for process in processes:
            process.terminate()
        assert [process.wait(60) for process in processes] == [0, 0]
