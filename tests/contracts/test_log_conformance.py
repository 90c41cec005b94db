"""What every log must do."""

from contextlib import closing

import pytest
from backends import commit_after, eventually

from hitherto.events.commits import Head, chain, seal
from hitherto.events.erasure import FROZEN
from hitherto.events.journal import Journal
from hitherto.events.log import RESERVED
from hitherto.events.types import EpisodeRetracted
from hitherto.runtime.errors import Conflict

pytestmark = pytest.mark.parametrize("backend", ["embedded", "kafka"], indirect=True)


@pytest.fixture
def log(backend):
    with closing(backend.open_log()) as opened:
        yield opened


def test_an_empty_log_has_nothing(log):
    assert log.namespaces() == []
    assert log.head("a") == log.head_when("a", 10**15) == Head()
    assert log.head_at("a", 1) is None
    assert log.read("a", 0, 5) == []


def test_commits_come_back_whole_and_are_found_by_position_time_and_event(log):
    first, first_keys = commit_after(Head(), "x", "y", now=100)
    second, second_keys = commit_after(first.head, "z", now=200)
    assert log.append("a", first, first_keys)
    assert log.append("a", second, second_keys)

    assert [stored.body for stored in log.read("a", 0, 2)] == [first.body, second.body]
    assert [stored.head for stored in log.read("a", 1, 2)] == [second.head]
    assert [stored.head for stored in log.read("a", 0, 1)] == [first.head]
    assert (log.head("a"), log.head_at("a", 1)) == (second.head, first.head)
    assert [log.head_when("a", time).position for time in (99, 100, 199, 200)] == [0, 1, 1, 2]
    asked = ["retraction:y", "retraction:z", "retraction:absent"]
    assert log.positions("a", asked) == {"retraction:y": 1, "retraction:z": 2}
    assert log.secrets("a", [first_keys[1].id, "absent"]) == dict([first_keys[1]])


def test_the_first_to_claim_a_position_wins(log, backend):
    winner, loser = commit_after(Head(), "x"), commit_after(Head(), "y")
    with closing(backend.open_log()) as other:
        assert other.head("a") == Head()
        assert log.append("a", *winner)
        assert not other.append("a", *loser)

        assert other.head("a") == log.head("a") == winner[0].head
        assert other.positions("a", ["retraction:x", "retraction:y"]) == {"retraction:x": 1}


def test_namespaces_count_apart(log):
    commit, keys = commit_after(Head(), "x")
    log.append("b", commit, keys)
    log.append("A", *commit_after(Head(), "y"))

    assert log.namespaces() == ["A", "b"]
    assert log.head("a") == Head()
    assert log.positions("A", ["retraction:x"]) == log.secrets("A", [keys[0].id]) == {}


def test_a_commit_of_megabytes_is_stored_whole(log, backend):
    commit, keys = commit_after(Head(), "x", reason="long " * 600_000)
    log.append("a", commit, keys)

    with closing(backend.open_log()) as other:
        assert other.read("a", 0, 1)[0].body == commit.body


def test_a_loser_checks_again_and_takes_the_next_position(log, backend):
    checked = []
    with closing(backend.open_log()) as other:

        def lose_once(head):
            checked.append(head.position)
            if len(checked) == 1:
                other.append("a", *commit_after(head, "rival"))

        head = Journal(log, lambda: 5).append("a", [EpisodeRetracted(episode="x")], lose_once)

    assert (checked, head.position) == ([0, 1], 2)
    entries = Journal(log, lambda: 5).read("a", 0, 2)
    assert [entry.events[0].episode for entry in entries] == ["rival", "x"]


def test_a_commit_that_is_stored_does_not_count_again(log):
    commit, keys = commit_after(Head(), "x")

    assert [log.append("a", commit, keys) for _ in range(2)] == [True, False]
    assert log.heads() == {"a": 1}


def test_the_reserved_namespace_is_an_ordinary_one(log):
    journal = Journal(log, lambda: 5)
    journal.append(RESERVED, [EpisodeRetracted(episode="x")])

    assert log.heads() == {RESERVED: 1}
    assert [entry.events[0].episode for entry in journal.read(RESERVED, 0, 1)] == ["x"]


def test_a_frozen_namespace_takes_no_more(log):
    envelope, key = seal(EpisodeRetracted(episode="x"))
    log.append("copy", chain(Head(), 1, [envelope._replace(id=FROZEN)]), [key])
    journal = Journal(log, lambda: 5)

    with pytest.raises(Conflict, match="copy is a read-only copy"):
        journal.append("copy", [EpisodeRetracted(episode="y")])
    journal.append("other", [EpisodeRetracted(episode="y")])
    assert log.heads() == {"copy": 1, "other": 1}


def test_a_follower_hears_once_of_each_namespace_that_grows(log):
    journal = Journal(log, lambda: 5)
    for namespace in "ad":
        journal.append(namespace, [EpisodeRetracted(episode="x")])

    with closing(log.follow("team")) as follower:
        assert eventually(follower.grown) == {"a": 1, "d": 1}
        assert follower.grown() == {}
        for episode in "yz":
            journal.append("a", [EpisodeRetracted(episode=episode)])
        assert follower.grown() == {"a": 3}
        assert follower.grown(everything=True) == {"a": 3, "d": 1}
