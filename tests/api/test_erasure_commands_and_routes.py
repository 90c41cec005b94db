"""Erasing through the command and the routes."""

from doors import run, serving
from markers import MARKER, files_holding, says, values


def test_the_command_shows_a_preview_and_waits_for_a_yes(memory):
    says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
    refused = run("erase", "--entity", "Ana", check=False)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert MARKER in refused.stderr
    assert "--yes" in refused.stderr
    assert values(memory) == [MARKER]
    assert "Erased at position 2" in run("erase", "--entity", "Ana", "--yes").stdout
    assert "tombstone episode:secret" in run("log").stdout
    assert "secret" in run("erasures", "--finish").stdout


def test_the_routes_erase_while_the_server_holds_the_files_open(home):
    with serving() as client:
        path = "/v1/namespaces/a"
        for id in ("x/1", "x/2"):
            client.post(f"{path}/episodes", json={"id": id, "text": f"I like {MARKER}."})
        preview = client.post(f"{path}/erase", json={"entity": MARKER, "dry_run": True}).json()
        assert preview["episodes"] == ["x/1", "x/2"]
        assert client.delete(f"{path}/episodes/x/1").json()["position"] == 5
        assert client.delete(f"{path}/episodes/x/3").status_code == 404
        assert client.post(f"{path}/erase", json={"everything": True}).json()["episodes"] == ["x/2"]
        assert len(client.get(f"{path}/erasures").json()["erasures"]) == 2
        assert files_holding(home, MARKER) == []
