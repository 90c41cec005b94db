"""The compose file as the compose client reads it, and its services as plain processes."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from backends import servers
from paths import ROOT

DOCKERFILE = (ROOT / "Dockerfile").read_text()


def config(**variables):
    """Runs `docker compose config`, which needs no engine."""
    command = [*_client(), "--env-file", os.devnull, "config", "--format", "json"]
    environment = {name: os.environ.get(name, "") for name in ("PATH", "HOME")} | variables
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def services():
    done = config(NEO4J_PASSWORD=secrets.token_hex(12))
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


class Stack:
    """Gives two servers, not yet started, the file's settings, moved to loopback."""

    def __init__(self, kafka, neo4j):
        self.kafka, self.neo4j = kafka, neo4j
        self._services = services()
        self.environment = self._moved("projector")["environment"]
        kafka.config = _server_settings(self._moved("kafka")["environment"], "KAFKA_")
        given = self._moved("neo4j")["environment"]
        neo4j.password = given.pop("NEO4J_AUTH").removeprefix("neo4j/")
        neo4j.config = _server_settings(given, "NEO4J_")

    def service(self, name, home):
        port = servers.free_port()
        return Service(self._moved(name, port), home, port)

    def _moved(self, name, api_port=0):
        here = {
            "0.0.0.0:9092": self.kafka.address,
            "kafka:9092": self.kafka.address,
            "127.0.0.1:9093": f"127.0.0.1:{self.kafka.controller_port}",
            "/var/lib/kafka/data": str(self.kafka.folder / "data"),
            "bolt://neo4j:7687": self.neo4j.url,
            '"0.0.0.0"': '"127.0.0.1"',
            '"8642"': f'"{api_port}"',
            ":8642": f":{api_port}",
        }
        pattern = "|".join(map(re.escape, here))
        text = json.dumps(self._services[name])
        return json.loads(re.sub(pattern, lambda found: here[found[0]], text))


class Service:
    """The API or the projector, with a home of its own."""

    def __init__(self, described, home, port):
        self.url = f"http://127.0.0.1:{port}"
        self.output = home.with_suffix(".txt")
        entrypoint = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
        self._command = [*entrypoint, *described["command"]]
        self._check = described["healthcheck"]["test"][1:]
        self._environment = {
            "PATH": str(Path(sys.executable).parent),
            "HITHERTO_HOME": str(home),
            "HITHERTO_EMBEDDINGS": "none",
            **described["environment"],
        }

    def start(self):
        with self.output.open("a") as output:
            self.process = subprocess.Popen(
                self._command, env=self._environment, stdout=output, stderr=output
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def passes_its_check(self):
        return _succeeds(self._check, env=self._environment)


def _client():
    if shutil.which("docker") and _succeeds(["docker", "compose", "version"]):
        return ["docker", "compose"]
    if not shutil.which("docker-compose"):
        pytest.skip("needs `docker compose` or `docker-compose`")
    return ["docker-compose"]


def _succeeds(command, **options):
    return subprocess.run(command, capture_output=True, **options).returncode == 0


def _server_settings(environment, prefix):
    """The images' rule: one underscore stands for a dot, and two for an underscore."""
    return {
        name.removeprefix(prefix).lower().replace("_", ".").replace("..", "_"): value
        for name, value in environment.items()
    }
