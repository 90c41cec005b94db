"""What is particular to the log on Kafka, against a real broker."""

import os
import socket
import threading
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress

import backends
import pytest
from backends import commit_after, eventually
from kafka import KafkaAdminClient, KafkaProducer, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType

from hitherto import Conflict, Damaged, InvalidInput, Unavailable
from hitherto.events.commits import Head, chain
from hitherto.events.journal import Journal
from hitherto.events.kafka import configs
from hitherto.events.kafka.broker import Broker, TopicPlace
from hitherto.events.kafka.log import KafkaLog
from hitherto.events.kafka.records import TopicRecord, commit_records, key_name, partition_of
from hitherto.events.types import EpisodeRetracted
from hitherto.memory.settings import load_settings
from hitherto.runtime.errors import OutcomeUnknown

LARGE = "long " * 200_000


@pytest.fixture
def topic(kafka_server, home, monkeypatch):
    with backends.on_kafka(kafka_server, home, monkeypatch):
        yield os.environ["HITHERTO_KAFKA_TOPIC"]


@pytest.fixture
def open_log(topic, tmp_path):
    """Opens the test's log with the index of the named home."""
    with ExitStack() as opened:

        def open_one(home="first", **settings):
            (tmp_path / home).mkdir(exist_ok=True)
            log = KafkaLog(load_settings(tmp_path / home, settings), tmp_path / home)
            return opened.enter_context(closing(log))

        yield open_one


@pytest.fixture(scope="module")
def admin(kafka_server):
    with KafkaAdminClient(bootstrap_servers=kafka_server.address) as client:
        yield client


@pytest.fixture
def plant(kafka_server, topic):
    """Sends records as another program would."""
    with KafkaProducer(bootstrap_servers=kafka_server.address) as producer:

        def send(*records, to="commits", partition=partition_of("a", 2)):  # noqa: B008
            for key, value, label, _ in records:
                headers = [("hitherto", label)]
                producer.send(f"{topic}-{to}", value, key, headers, partition).get(30)

        yield send


def records_of(commit):
    return list(commit_records("a", commit, 2))


def write(log, *episodes, namespace="a"):
    for episode in episodes:
        head = Journal(log, lambda: 5).append(namespace, [EpisodeRetracted(episode=episode)])
    return head


def episodes_in(log, namespace="a"):
    entries = Journal(log, lambda: 5).read(namespace, 0, log.head(namespace).position)
    return [entry.events[0].episode for entry in entries]


def delete(admin, *names):
    admin.delete_topics(list(names))
    eventually(lambda: set(names).isdisjoint(admin.list_topics()))


def with_policy(monkeypatch, lag_ms):
    """The broker turns topics down as a managed service does."""
    create = KafkaAdminClient.create_topics

    def policed(admin, topics):
        (asked,) = (each["configs"] for each in topics.values())
        reasons = [
            f"Config property '{name}' with value '{asked[name]}' is lower than the minimum "
            f"allowed value of {least}."
            for name, least in {"segment.bytes": 50 << 20, "max.compaction.lag.ms": lag_ms}.items()
            if int(asked.get(name, least)) < least
        ]
        if "unclean.leader.election.enable" in asked:
            reasons.append("unclean.leader.election.enable may not be set.")
        if reasons:
            response = f"Result(error_code=44, error_message={reasons[0]!r}, configs=[])"
            raise errors.PolicyViolationError(
                f"Request '{asked}' failed with response '{response}'."
            )
        return create(admin, topics)

    monkeypatch.setattr(KafkaAdminClient, "create_topics", policed)


class TestTopics:
    def test_they_are_made_to_keep_everything(self, open_log, admin, topic):
        open_log(kafka_replicas=1)

        names = [f"{topic}-commits", f"{topic}-keys"]
        resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
        commits, keys = (
            {setting: entry["value"] for setting, entry in described[name].items()}
            for described in [admin.describe_configs(resources, config_filter="all")["topic"]]
            for name in names
        )
        assert (commits["retention.ms"], commits["retention.bytes"]) == ("-1", "-1")
        assert (commits["cleanup.policy"], keys["cleanup.policy"]) == ("delete", "compact")
        assert commits["flush.messages"] == keys["flush.messages"] == "1"

    def test_processes_may_race_to_make_them(self, open_log):
        with ThreadPoolExecutor(3) as pool:
            logs = list(pool.map(lambda n: open_log(str(n), kafka_partitions=n), (1, 2, 3)))

        for log, episode in zip(logs, "xyz", strict=True):
            write(log, episode)
        assert episodes_in(logs[0]) == list("xyz")

    @pytest.mark.parametrize(
        ("which", "setting", "value"),
        [
            ("commits", "retention.ms", "604800000"),
            ("commits", "retention.bytes", "1000000000"),
            ("commits", "cleanup.policy", "compact"),
            ("commits", "unclean.leader.election.enable", "true"),
            ("commits", "max.message.bytes", "100000"),
            ("keys", "cleanup.policy", "compact,delete"),
        ],
    )
    def test_a_setting_that_loses_history_is_refused(
        self, open_log, admin, topic, which, setting, value
    ):
        configs = {
            "keys": {"cleanup.policy": "compact"},
            "commits": {"retention.ms": "-1"},
        }
        configs[which][setting] = value
        topics = {
            f"{topic}-{name}": {"num_partitions": 1, "configs": each}
            for name, each in configs.items()
        }
        admin.create_topics(topics, wait_for_metadata=True)

        with pytest.raises(Damaged, match=f"{topic}-{which} could lose history. Set {setting}="):
            open_log()

    def test_a_topic_that_would_keep_erased_keys_is_refused(self, open_log, admin, topic):
        made = {"num_partitions": 1, "configs": {"cleanup.policy": "compact"}}
        admin.create_topics({f"{topic}-keys": made}, wait_for_metadata=True)

        with pytest.raises(Damaged, match=r"Set segment\.bytes=1048576, max\.compaction\.lag"):
            open_log()

    @pytest.mark.parametrize("which", ["commits", "keys"])
    @pytest.mark.parametrize("in_sync", ["1", "2"])
    def test_one_copy_that_is_not_flushed_is_refused(self, open_log, admin, topic, which, in_sync):
        made = {"commits": configs.COMMITS, "keys": configs.KEYS | {"max.compaction.lag.ms": "9"}}
        for name, each in made.items():
            safety = {"min.insync.replicas": in_sync} if name == which else {"flush.messages": "1"}
            shape = {"num_partitions": 1, "configs": each | safety}
            admin.create_topics({f"{topic}-{name}": shape}, wait_for_metadata=True)

        with pytest.raises(Damaged, match=f"^Topic {topic}-{which} .* Set flush.messages=1 "):
            open_log()

    @pytest.mark.parametrize(
        ("replicas", "in_sync", "flush", "advice"),
        [
            (3, "1", "1000", "min.insync.replicas=2"),
            (2, "1", "1000", "flush.messages=1"),
            (3, "2", "1000", None),
            (2, "2", "1000", None),
            (2, "1", "1", None),
        ],
    )
    def test_replicas_count_only_if_a_write_waits_for_them(self, replicas, in_sync, flush, advice):
        actual = {"min.insync.replicas": in_sync, "flush.messages": flush}

        found = configs.losses("t", actual, configs.COMMITS, replicas)

        assert [advice in each for each in found] == ([True] if advice else [])

    def test_a_service_s_minimums_are_taken_and_told(self, open_memory, topic, monkeypatch):
        with_policy(monkeypatch, lag_ms=21_600_000)
        memory = open_memory()
        memory.ingest("Hello.", id="m1", claims=[])

        assert "within 22230 s while a server" in " ".join(memory.erase("m1").notices)
        with pytest.raises(Damaged, match="raise kafka_compaction_s"):
            open_memory(kafka_compaction_s=3600)

    def test_a_quiet_topic_with_large_segments_drops_its_keys(self, open_log, topic, monkeypatch):
        with_policy(monkeypatch, lag_ms=2_000)
        monkeypatch.setattr("hitherto.events.kafka.log._CHECK_EVERY_S", 0.5)
        log = open_log(kafka_compaction_s=2, kafka_partitions=1)
        commit, keys = commit_after(Head(), "x")
        log.append("a", commit, keys)
        log.destroy("a", [keys[0].id])

        def stored():
            log.heads()  # As a projector does.
            broker, place = log._reader.broker, TopicPlace(f"{topic}-keys", 0)
            return [each.value for each in broker.fetch(place, 0, broker.ends([place])[place])[0]]

        assert keys[0].secret in stored()
        eventually(lambda: keys[0].secret not in stored())

    def test_more_replicas_than_brokers_are_refused(self, open_log):
        with pytest.raises(Unavailable, match=r"only 1 broker.*\. Check kafka_replicas"):
            open_log(kafka_replicas=99)

    def test_added_partitions_are_refused(self, open_log, admin, topic):
        write(open_log(), "x")
        for name, refusal in (("commits", "same number"), ("keys", "written with 2 partitions")):
            admin.create_partitions({f"{topic}-{name}": 3})
            eventually(lambda n=name: admin.describe_topics([f"{topic}-{n}"])[0]["partitions"][2:])
            with pytest.raises(Damaged, match=refusal):
                open_log("second", kafka_partitions=3)

    def test_deleted_records_are_refused(self, open_log, admin, topic):
        write(open_log(), "x", "y")
        admin.delete_records({TopicPartition(f"{topic}-commits", partition_of("a", 2)): 1})

        with pytest.raises(Damaged, match="first 1 records"):
            open_log()

    def test_lost_keys_are_not_replaced_by_an_empty_topic(self, open_log, admin, topic):
        write(open_log(), "x")
        delete(admin, f"{topic}-keys")

        with pytest.raises(Damaged, match=f"{topic}-keys is gone"):
            open_log()


class TestTheRule:
    def test_every_reader_drops_the_same_records(self, open_log, plant):
        log = open_log()
        first = write(log, "x")
        (altered,) = records_of(commit_after(first, "altered")[0])
        envelopes = commit_after(first, "early")[0].envelopes
        plant(
            *records_of(commit_after(Head(), "taken")[0]),
            *records_of(commit_after(first._replace(position=2), "gap")[0]),
            *records_of(commit_after(first._replace(hash="0" * 64), "fork")[0]),
            *records_of(chain(first._replace(recorded_at=0), 1, envelopes)),
            records_of(commit_after(first, "no end", reason=LARGE)[0])[0],
            records_of(commit_after(first, "no start", reason=LARGE)[0])[-1],
            altered._replace(value=altered.value + b" "),
            TopicRecord(b"a", b"not ours", b"{}"),
            TopicRecord(b"\xff", None),
        )
        astray = records_of(commit_after(first, "astray")[0])
        plant(*astray, partition=1 - partition_of("a", 2))

        assert log.heads() == {"a": 1}
        write(log, "y")
        assert episodes_in(log) == episodes_in(open_log("second")) == ["x", "y"]

    def test_of_two_large_commits_the_first_to_be_whole_wins(self, open_log, plant):
        log = open_log()
        slow, quick = (commit_after(Head(), name, reason=LARGE)[0] for name in "xy")
        (*slow_start, slow_end), (*quick_start, quick_end) = records_of(slow), records_of(quick)

        plant(*slow_start, quick_start[0], *quick_start)
        assert log.head("a") == Head()
        plant(quick_end, slow_end, quick_end)

        for reader in (log, open_log("second")):
            assert [stored.body for stored in reader.read("a", 0, 9)] == [quick.body]

    def test_a_commit_of_a_later_format_keeps_its_position(self, open_log, plant, monkeypatch):
        log = open_log()
        with monkeypatch.context() as later:
            later.setattr("hitherto.events.commits.FORMAT", 99)
            plant(*records_of(commit_after(Head(), "x")[0]))

        with pytest.raises(Damaged, match="position 1: it has format 99"):
            episodes_in(log)

    def test_writers_in_several_homes_agree(self, open_log):
        logs = [open_log(home) for home in ("first", "first", "second", "third")]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: write(logs[n], *(f"{n}-{i}" for i in range(15))), range(4)))

        stored = episodes_in(open_log("fourth"))
        assert sorted(stored) == sorted(f"{n}-{i}" for n in range(4) for i in range(15))
        assert all(episodes_in(log) == stored for log in logs)


class TestTheIndex:
    def test_a_cold_process_reads_only_what_is_new(self, open_log, monkeypatch):
        write(open_log(), *map(str, range(40)))
        write(open_log("second"), "new")
        fetch, fetched = Broker.fetch, []

        def counted(*arguments):
            page = fetch(*arguments)
            fetched.extend(page.records)
            return page

        monkeypatch.setattr(Broker, "fetch", counted)
        assert write(open_log(), "0", "last").position == 42
        assert len(fetched) < 10

    def test_a_sparse_namespace_reads_back_after_a_restart(self, open_log):
        log = open_log(kafka_partitions=1)
        for episode in "xyz":
            write(log, episode)
            log.append("b", *commit_after(log.head("b"), *(f"{episode}{n}" for n in range(99))))

        assert episodes_in(open_log()) == list("xyz")

    def test_it_holds_no_key_and_no_content(self, open_log, tmp_path):
        commit, keys = commit_after(Head(), "x", reason="private")
        open_log().append("a", commit, keys)
        assert episodes_in(open_log("second")) == ["x"]

        on_disk = b"".join(path.read_bytes() for path in tmp_path.glob("*/kafka-*"))
        secret = keys[0].secret
        assert keys[0].id.encode() in on_disk
        assert commit.envelopes[0].sealed.encode() not in on_disk
        assert not any(s in on_disk for s in (secret, secret.hex().encode(), b64encode(secret)))

    @pytest.mark.parametrize("count", [1, 2, 3])
    def test_it_is_not_taken_for_that_of_new_topics(self, open_log, admin, topic, count):
        running = open_log()
        write(running, "old", "older")
        delete(admin, f"{topic}-commits", f"{topic}-keys")
        write(open_log(), *"xyz"[:count])

        with pytest.raises(Damaged, match="replaced"):
            write(running, "late")
        assert episodes_in(open_log()) == list("xyz"[:count])


class TestKeys:
    def test_a_destroyed_key_is_gone_for_a_process_that_had_read_it(self, open_log, plant):
        log = open_log()
        commit, keys = commit_after(Head(), "x")
        log.append("a", commit, keys)
        assert episodes_in(log) == ["x"]

        plant(TopicRecord(key_name("a", keys[0].id), None), to="keys")
        with pytest.raises(Damaged, match="key of event retraction:x is missing"):
            episodes_in(log)

    def test_a_key_is_never_overwritten(self, open_log):
        log = open_log()
        first, keys = commit_after(Head(), "x")
        log.append("a", first, keys)

        with pytest.raises(Conflict, match="another key"):
            log.append("a", commit_after(first.head, "y")[0], [keys[0]._replace(secret=bytes(32))])
        assert episodes_in(log) == ["x"]

    @pytest.mark.parametrize(("cut", "error"), [("keys", Unavailable), ("commits", OutcomeUnknown)])
    def test_they_come_first_so_a_retry_counts_once(
        self, topic, open_memory, monkeypatch, cut, error
    ):
        memory, send = open_memory(), Broker.send

        def unanswered(broker, place, records):
            sent = send(broker, place, records)
            if place.topic.endswith(cut):
                raise Unavailable("No answer.")
            return sent

        with monkeypatch.context() as broken, pytest.raises(Unavailable) as raised:
            broken.setattr(Broker, "send", unanswered)
            memory.ingest("I live in Oslo.", id="m1")

        assert raised.type is error
        assert memory.stats().position == (cut == "commits")
        assert getattr(raised.value, "episode_ids", ("m1",)) == ("m1",)
        assert memory.ingest("I live in Oslo.", id="m1").position == 2
        assert memory.verify().ok


def test_the_projectors_of_one_graph_share_the_partitions(open_log):
    log = open_log()
    for namespace in "ad":
        write(log, "x", namespace=namespace)

    with (
        closing(log.follow("one")) as first,
        closing(log.follow("one")) as second,
        closing(log.follow("another")) as apart,
    ):

        def shares():
            return sorted(sorted(each.grown(everything=True)) for each in (first, second))

        eventually(lambda: shares() == [["a"], ["d"]])
        assert eventually(apart.grown) == {"a": 1, "d": 1}
        left_behind = second.grown(everything=True)
        second.close()
        eventually(lambda: left_behind.items() <= first.grown().items())


def test_a_join_that_outlasts_a_poll_still_gives_a_share(open_log, monkeypatch):
    monkeypatch.setattr("hitherto.events.kafka.follower._POLL_MS", 0)
    log = open_log()
    write(log, "x", namespace="a")

    with closing(log.follow("one")) as follower:
        assert eventually(follower.grown, timeout_s=30) == {"a": 1}


@contextmanager
def silent_server():
    with socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


def test_callers_of_a_silent_broker_give_up_together(open_memory):
    threads = threading.active_count()
    with silent_server() as address:
        memory = open_memory(kafka=address, kafka_timeout_s=1)

        def ask(_):
            with suppress(Unavailable):
                return memory.facts()

        started = time.monotonic()
        with ThreadPoolExecutor(30) as pool:
            assert list(pool.map(ask, range(30))) == [None] * 30
        assert time.monotonic() - started < 15

    assert threading.active_count() <= threads
    with pytest.raises(Unavailable, match=f"Kafka at {address}"):
        memory.ingest("Hello.")
    assert (memory.health().status, memory.health().lag) == ("degraded", None)
    eventually(lambda: "Connection refused" in memory.health().problems[0])


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"kafka": "kafka://127.0.0.1:1"}, "host:port"),
        ({"kafka": "127.0.0.1:port"}, "host:port"),
        ({"kafka_user": "ana"}, "kafka_password"),
        ({"kafka_ca_file": "absent.pem"}, "kafka_ca_file"),
        ({"kafka_cert_file": "absent.pem"}, "kafka_cert_file"),
        ({"kafka_topic": "a b"}, "kafka_topic"),
    ],
)
def test_a_bad_setting_is_named(open_memory, settings, named):
    with silent_server() as address, pytest.raises(InvalidInput, match=named):
        open_memory(**{"kafka": address, **settings})
