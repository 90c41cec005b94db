"""Beside other keys, one key's requests start one after another."""

import asyncio

import pytest

from hitherto.api.http import lanes


def started_at_once(*keys, paths=None):
    """The keys whose requests start while none ends. The rest must start afterwards."""
    started = []

    async def run():
        may_end = asyncio.Event()

        async def app(scope, receive, send):
            started.append(scope["headers"][0][1].decode())
            await may_end.wait()

        door = lanes.Lanes(app)
        scopes = [
            {"type": "http", "path": path, "headers": [(b"x-api-key", key.encode())]}
            for key, path in zip(keys, paths or ["/"] * len(keys), strict=True)
        ]
        sent = asyncio.gather(*(door(scope, None, None) for scope in scopes))
        for _ in range(50):
            await asyncio.sleep(0)
        first = list(started)
        may_end.set()
        await asyncio.wait_for(sent, 30)
        return first

    first = asyncio.run(run())
    assert sorted(started) == sorted(keys)
    return first


@pytest.fixture(autouse=True)
def no_time_runs_out(monkeypatch):
    monkeypatch.setattr(lanes, "_HEAD_START_S", 60)
    monkeypatch.setattr(lanes, "_SHARED_S", 60)


def test_a_key_that_is_alone_is_not_held_back():
    assert started_at_once("", "a", "a", "", "a") == ["", "a", "a", "", "a"]


def test_beside_another_key_a_flood_starts_one_request_at_a_time():
    assert started_at_once("b", "a", "a", "a", "c") == ["b", "a", "c"]


def test_a_slow_request_holds_the_next_back_only_for_its_head_start(monkeypatch):
    monkeypatch.setattr(lanes, "_HEAD_START_S", 0)
    assert started_at_once("b", "a", "a", "a") == ["b", "a", "a", "a"]


def test_waiting_for_a_position_does_not_hold_back_the_write_that_reaches_it():
    paths = ["/v1/namespaces/ana/position"] * 9 + ["/v1/namespaces/ana/episodes"]

    assert len(started_at_once(*["a"] * 10, paths=paths)) == 8 + 1
