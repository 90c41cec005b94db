"""The compose file and the Dockerfile. `test_outages.py` runs their services."""

import re

import composed
import pytest
from backends import servers
from composed import DOCKERFILE
from paths import ROOT


@pytest.fixture(scope="module")
def services():
    return composed.services()


def test_there_is_no_default_password():
    done = composed.config()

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
