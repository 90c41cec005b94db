"""Kafka and Neo4j on loopback, for tests and benchmarks, from their makers' Maven artifacts.

    python3 scripts/servers.py start [kafka] [neo4j] --dir DIR
    python3 scripts/servers.py stop|kill [kafka] [neo4j] --dir DIR
    python3 scripts/servers.py fetch [kafka] [neo4j]

It needs Java 17 (Neo4j 2026 needs 25; set JAVA_HOME or pass --neo4j-java-home) and Maven.
The tests also start Ollama with this module, from the `ollama` on the PATH.
"""

import argparse
import base64
import json
import os
import secrets
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KAFKA_VERSION = "4.4.0"
NEO4J_VERSION = "5.26.30"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hitherto-servers"
_START_TIMEOUT_S = 240
_STOP_TIMEOUT_S = 30
_QUICK_TO_START = [
    *("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=200m", "-XX:-UsePerfData"),
    *("-XX:+UseSerialGC", "-XX:MetaspaceSize=400m"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
]


class ServerError(Exception):
    pass


def missing_tools() -> list[str]:
    return [tool for tool in (_java(None), "mvn") if not shutil.which(tool)]


class Server:
    """Keeps its port, settings and data in `folder`, so it can be killed and started again.

    `config` adds to the server's own settings. `optimised` turns on the JVM's second compiler,
    which costs CPU at first and pays in a benchmark.
    """

    def __init__(self, folder, version, config=None, java_home=None, optimised=False):
        self.folder = Path(folder).absolute()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.version = version
        self.config = dict(config or {})
        self._java = [_java(java_home), *([] if optimised else _QUICK_TO_START)]
        self._optimised = optimised
        self._child = None
        self.port = self._kept("port", free_port)

    def start(self):
        self.launch()
        self.wait()
        return self

    def launch(self):
        if self.pid():
            return
        program, *arguments = self._prepare()
        with (self.folder / "output.log").open("ab") as output:
            self._child = subprocess.Popen(
                [*self._marked(program), *arguments],
                executable=program,
                env=self._variables(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                start_new_session=True,
            )
        (self.folder / "pid").write_text(str(self._child.pid))

    def wait(self):
        deadline = time.monotonic() + _START_TIMEOUT_S
        while not self._answers():
            if not self.pid() or time.monotonic() > deadline:
                self.kill()
                tail = (self.folder / "output.log").read_text(errors="replace")[-3000:]
                raise ServerError(f"The server in {self.folder} did not start:\n{tail}")
            time.sleep(0.2)

    def stop(self):
        self._end(signal.SIGTERM)
        self.kill()

    def kill(self):
        self._end(signal.SIGKILL)

    def pid(self):
        """None unless the noted process is alive and is this server: ids get used again."""
        if self._child:
            return self._child.pid if self._child.poll() is None else None
        if not (self.folder / "pid").exists():
            return None
        noted = (self.folder / "pid").read_text()
        shown = subprocess.run(["ps", "-ww", "-o", "args=", "-p", noted], capture_output=True)
        return int(noted) if os.fsencode(self._mark() + " ") in shown.stdout else None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()

    def _prepare(self):
        """Writes the settings and returns the command."""
        raise NotImplementedError

    def _answers(self):
        raise NotImplementedError

    def _mark(self):
        return f"-Dhitherto.server={self.folder}"

    def _marked(self, program):
        """The start of a command line by which `pid` knows the process."""
        return [program, self._mark()]

    def _variables(self):
        return None

    def _end(self, how):
        if pid := self.pid():
            os.killpg(pid, how)
            deadline = time.monotonic() + _STOP_TIMEOUT_S
            while self.pid() and time.monotonic() < deadline:
                time.sleep(0.05)

    def _kept(self, name, make):
        path = self.folder / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(make()))
        return json.loads(path.read_text())

    def _reply(self, request):
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=2) as connection:
                connection.sendall(request)
                return connection.recv(4)
        except OSError:
            return b""


class Kafka(Server):
    def __init__(self, folder, version=KAFKA_VERSION, **options):
        super().__init__(folder, version, **options)
        self.address = f"127.0.0.1:{self.port}"
        self.controller_port = self._kept("controller-port", free_port)
        self.environment = {"HITHERTO_KAFKA": self.address}

    def _prepare(self):
        lib = kafka_jars(self.version)
        controller = f"127.0.0.1:{self.controller_port}"
        settings = _write_settings(
            self.folder / "server.properties",
            {
                "process.roles": "broker,controller",
                "node.id": 1,
                "controller.quorum.voters": f"1@{controller}",
                "controller.listener.names": "CONTROLLER",
                "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
                "log.dirs": self.folder / "data",
                "auto.create.topics.enable": "false",
                "offsets.topic.replication.factor": 1,
                "offsets.topic.num.partitions": 1,
                "transaction.state.log.replication.factor": 1,
                "transaction.state.log.min.isr": 1,
                "group.initial.rebalance.delay.ms": 0,
                # A killed broker comes back only once its old session has run out.
                "broker.session.timeout.ms": 4000,
                "broker.heartbeat.interval.ms": 500,
                "log.cleaner.backoff.ms": 1000,
                "log.cleaner.dedupe.buffer.size": 8 << 20,
                **self.config,
            },
        )
        java = [*self._java, "-Xmx512m", "-cp", f"{lib}/*"]
        if not (self.folder / "data" / "meta.properties").exists():
            cluster = base64.urlsafe_b64encode(b"h" + secrets.token_bytes(15)).decode().rstrip("=")
            _run([*java, "kafka.tools.StorageTool", "format", "-t", cluster, "-c", settings])
        return [*java, "-Dlog4j2.level=WARN", "kafka.Kafka", settings]

    def _answers(self):
        api_versions = struct.pack(">ihhih", 10, 18, 0, 1, -1)
        return bool(self._reply(api_versions))


class Neo4j(Server):
    def __init__(self, folder, version=NEO4J_VERSION, **options):
        super().__init__(folder, version, **options)
        self.url = f"bolt://127.0.0.1:{self.port}"
        self.password = self._kept("password", lambda: secrets.token_hex(16))
        self.environment = {"HITHERTO_NEO4J": self.url, "HITHERTO_NEO4J_PASSWORD": self.password}

    def _prepare(self):
        lib = neo4j_jars(self.version)
        is_5 = self.version.startswith("5.")
        # Left on, these two report to the maker and broadcast on the local network.
        fleet = {"dbms.fleet_manager.enabled": "false", "server.fleet_discovery.enabled": "false"}
        conf = self.folder / "conf"
        conf.mkdir(exist_ok=True)
        _write_settings(
            conf / "neo4j.conf",
            {
                "server.default_listen_address": "127.0.0.1",
                "server.bolt.enabled": "true",
                "server.bolt.listen_address": f"127.0.0.1:{self.port}",
                "server.http.enabled": "false",
                "server.memory.pagecache.size": "512m",
                "db.tx_log.preallocate": "false",
                "dbms.usage_report.enabled": "false",
                "server.bolt.telemetry.enabled": "false",
                "dbms.security.allow_csv_import_from_file_urls": "false",
                "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
                **({} if is_5 else fleet),
                # Tests fill and empty the database, and it would plan each statement anew.
                **({} if self._optimised else {"dbms.cypher.min_replan_interval": "24h"}),
                **self.config,
            },
        )
        packages = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
        opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in packages]
        java = [*self._java, "-Xmx1g", *opens, "-cp", f"{lib}/*"]
        if not (self.folder / "data" / "dbms").exists():
            _run(
                [*java, "org.neo4j.cli.AdminTool", "dbms", "set-initial-password", self.password],
                env={**os.environ, "NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(conf)},
            )
        main = "org.neo4j.server." + ("CommunityEntryPoint" if is_5 else "Neo4jCommunity")
        return [*java, main, f"--home-dir={self.folder}", f"--config-dir={conf}", "--console-mode"]

    def _answers(self):
        bolt_handshake = bytes.fromhex("6060b017 00040405 00000000 00000000 00000000")
        return bool(self._reply(bolt_handshake))


class Ollama(Server):
    """With no cloud features, and none of the user's own models, keys or settings."""

    def __init__(self, folder, **options):
        super().__init__(folder, None, **options)
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def create(self, name, source, **parameters):
        """`source` is a folder of weights, or a model that it has."""
        lines = [f"FROM {source}", *(f"PARAMETER {k} {v}" for k, v in parameters.items())]
        (self.folder / "Modelfile").write_text("\n".join(lines))
        _run(["ollama", "create", name], cwd=self.folder, env=self._variables())

    def _prepare(self):
        return [shutil.which("ollama"), "serve"]

    def _mark(self):
        return str(self.folder / "ollama")

    def _marked(self, program):
        return [self._mark()]

    def _variables(self):
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "OLLAMA_HOST": f"127.0.0.1:{self.port}",
            "OLLAMA_NO_CLOUD": "1",
            **self.config,
        }

    def _answers(self):
        return bool(self._reply(b"GET / HTTP/1.0\r\n\r\n"))


def kafka_jars(version: str) -> Path:
    logging = "org.apache.logging.log4j:log4j-slf4j-impl:2.25.5"
    return _fetch(f"org.apache.kafka:kafka_2.13:{version}", logging)


def neo4j_jars(version: str) -> Path:
    return _fetch(f"org.neo4j:neo4j:{version}")


def _fetch(*artifacts: str) -> Path:
    """The folder that holds these `group:name:version` artifacts and what they need."""
    lib = CACHE / "-".join(artifacts[0].split(":")[1:])
    if lib.exists():
        return lib
    CACHE.mkdir(parents=True, exist_ok=True)
    coordinates = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    wanted = "".join(
        f"<dependency>{coordinates.format(*artifact.split(':'))}</dependency>"
        for artifact in artifacts
    )
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        Path(scratch, "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{coordinates.format('a', 'b', '1')}"
            f"<dependencies>{wanted}</dependencies></project>"
        )
        copy = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"]
        quick = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}
        _run(["mvn", "--batch-mode", "--quiet", *copy], cwd=scratch, env=quick | dict(os.environ))
        try:
            Path(scratch, "lib").rename(lib)
        except OSError:
            if not lib.exists():  # Otherwise another process fetched it meanwhile.
                raise
    return lib


def free_port() -> int:
    """Below the range of outgoing connections, one of which could take it during a restart."""
    while True:
        port = 15000 + secrets.randbelow(17000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


def _java(home) -> str:
    home = home or os.environ.get("JAVA_HOME")
    return str(Path(home, "bin", "java")) if home else "java"


def _write_settings(path: Path, settings) -> str:
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return str(path)


def _run(command, **options) -> None:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise ServerError(f"{command[0]} failed:\n{(done.stdout + done.stderr)[-3000:]}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["start", "stop", "kill", "fetch"])
    parser.add_argument("names", nargs="*", metavar="kafka|neo4j", help="default: both")
    parser.add_argument("--dir", type=Path, help="where data and settings are kept")
    parser.add_argument("--neo4j-version", default=NEO4J_VERSION)
    parser.add_argument("--neo4j-java-home")
    parser.add_argument("--optimised", action="store_true", help="for benchmarks")
    given = parser.parse_args()
    names = given.names or ["kafka", "neo4j"]
    if unknown := set(names) - {"kafka", "neo4j"}:
        parser.error(f"there is no server named {unknown.pop()}")
    if given.action in ("start", "fetch") and (missing := missing_tools()):
        sys.exit(f"Install {' and '.join(missing)} first.")
    if given.action == "fetch":
        for name in names:
            kafka_jars(KAFKA_VERSION) if name == "kafka" else neo4j_jars(given.neo4j_version)
        return
    if not given.dir:
        parser.error(f"{given.action} needs --dir")
    servers = []
    if "kafka" in names:
        servers.append(Kafka(given.dir / "kafka", optimised=given.optimised))
    if "neo4j" in names:
        options = {"java_home": given.neo4j_java_home, "optimised": given.optimised}
        servers.append(Neo4j(given.dir / "neo4j", given.neo4j_version, **options))
    for server in servers:
        {"start": server.launch, "stop": server.stop, "kill": server.kill}[given.action]()
    if given.action == "start":
        for server in servers:
            server.wait()
            for name, value in server.environment.items():
                print(f"export {name}={value} {name.replace('_', '_TEST_', 1)}={value}")


if __name__ == "__main__":
    try:
        main()
    except ServerError as error:
        sys.exit(str(error))
