"""The environment's proxy: never for loopback, and a clear error where it cannot be used."""

import asyncio
import os
import sys

import pytest
from scripted_claude import claims
from threaded import served

from hitherto import AsyncClient, Client, Unavailable
from hitherto.language.llm.model import LanguageModel
from hitherto.language.llm.settings import ServiceSettings
from hitherto.language.models.hosted import Service

ELSEWHERE = "https://memory.invalid"


@pytest.fixture(params=["socks5", "socks4", "socks"])
def proxy(request, monkeypatch):
    """Nothing connects to it."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", f"{request.param}://ilse:hunter2@proxy.invalid:1080")
    return request.param


def test_the_clients_reach_loopback_directly(proxy, memory):
    async def count(url):
        async with AsyncClient(url) as client:
            return (await client.stats()).facts

    with served(memory) as url, Client(url) as client:
        client.ingest("Ilse lives in Graz.")
        assert asyncio.run(count(url)) == 1


def test_models_on_loopback_are_reached_directly(claude, proxy, memory):
    claude.otherwise = claims()
    Service("openai", claude.url, None, "KEY").close()

    assert memory.ingest("Ilse lives in Graz.").episode.status == "done"
    assert len(claude.requests) == 1


@pytest.mark.parametrize(
    "opened",
    [
        lambda: Client(ELSEWHERE),
        lambda: AsyncClient(ELSEWHERE),
        lambda: Service("openai", ELSEWHERE, None, "KEY"),
        lambda: LanguageModel(ServiceSettings(claude_url=ELSEWHERE).of_service("claude")),
        lambda: LanguageModel(ServiceSettings(openai_url=ELSEWHERE).of_service("openai")),
    ],
)
def test_a_proxy_that_cannot_be_used_is_explained(proxy, opened):
    with pytest.raises(Unavailable, match="socksio" if proxy == "socks5" else "socks5://") as error:
        opened()

    assert "ALL_PROXY" in str(error.value) and "hunter2" not in str(error.value)
