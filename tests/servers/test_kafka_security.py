"""TLS, client certificates and SASL, against a real broker that demands them."""

import secrets
from contextlib import closing
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from types import SimpleNamespace

import pytest
from backends import eventually, servers
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from kafka import admin

from hitherto import InvalidInput, Unavailable
from hitherto.events.kafka.log import KafkaLog
from hitherto.memory.settings import load_settings

PASSWORD = secrets.token_hex(12)
LOGIN = "org.apache.kafka.common.security"
PEM = serialization.Encoding.PEM


def write_identity(folder):
    """One self-signed certificate, which serves as authority, broker and client."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    day = timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
        .public_bytes(PEM)
    )
    plain, locked = (
        key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, how)
        for how in (
            serialization.NoEncryption(),
            serialization.BestAvailableEncryption(PASSWORD.encode()),
        )
    )
    for file, content in {"cert": certificate, "key": locked, "both": plain + certificate}.items():
        (folder / f"{file}.pem").write_bytes(content)
    return (str(folder / f"{file}.pem") for file in ("cert", "key", "both"))


def add_user(address):
    """With the rights that docs/deployment.md asks for, and no more."""
    rights = [("TOPIC", right) for right in ("CREATE", "READ", "WRITE", "DESCRIBE_CONFIGS")]
    acls = [
        admin.ACL(
            "User:ana",
            "*",
            admin.ACLOperation[right],
            admin.ACLPermissionType.ALLOW,
            admin.ResourcePattern(
                admin.ResourceType[kind], "hitherto-", admin.ACLResourcePatternType.PREFIXED
            ),
        )
        for kind, right in [*rights, ("GROUP", "READ")]
    ]
    user = admin.UserScramCredentialUpsertion("ana", admin.ScramMechanism.SCRAM_SHA_512, PASSWORD)
    with admin.KafkaAdminClient(bootstrap_servers=address) as client:
        client.alter_user_scram_credentials([user])
        assert not client.create_acls(acls)["failed"]


@pytest.fixture(scope="module")
def broker(new_server):
    server = new_server("kafka")
    cert, key, both = write_identity(server.folder)
    at = {name: f"127.0.0.1:{servers.free_port()}" for name in ("SSL", "SASL_SSL")}
    at |= {"PLAINTEXT": server.address, "CONTROLLER": f"127.0.0.1:{server.controller_port}"}
    server.config = {
        "listeners": ",".join(f"{name}://{address}" for name, address in at.items()),
        "listener.security.protocol.map": (
            "SSL:SSL,SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT"
        ),
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:CN=test",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": cert,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": (
            f'{LOGIN}.plain.PlainLoginModule required user_ana="{PASSWORD}";'
        ),
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
            f"{LOGIN}.scram.ScramLoginModule required;"
        ),
    }
    with server:
        add_user(server.address)
        common = {"kafka_ca_file": cert, "kafka_partitions": 1}
        yield SimpleNamespace(
            sasl={"kafka": at["SASL_SSL"], "kafka_user": "ana", "kafka_password": PASSWORD}
            | common,
            mutual={"kafka": at["SSL"], "kafka_cert_file": cert, "kafka_key_file": key} | common,
        )


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_sasl_over_tls_with_the_least_rights(broker, open_memory, home, mechanism):
    settings = broker.sasl | {"kafka_sasl": mechanism, "kafka_topic": f"hitherto-{mechanism}"}
    open_memory(**settings).ingest("I live in Oslo. " + "Well. " * 2_000)

    assert open_memory(**settings).verify().ok
    with (
        closing(KafkaLog(load_settings(home, settings), home)) as log,
        closing(log.follow("team")) as follower,
    ):
        assert eventually(follower.grown) == {"default": 2}


def test_a_client_certificate(broker, open_memory):
    memory = open_memory(**broker.mutual, kafka_key_password=PASSWORD)

    assert memory.ingest("I live in Oslo.").episode.status == "done"
    with pytest.raises(InvalidInput, match="key and password"):
        open_memory(**broker.mutual)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kafka_ca_file": None, "kafka_tls": True}, "is not trusted"),
        ({"kafka_topic": "not-ours"}, "does not allow this user"),
    ],
)
def test_a_refusal_stops_the_start(broker, open_memory, change, cause):
    with pytest.raises(Unavailable, match=cause):
        open_memory(**broker.sasl | change)


@pytest.mark.parametrize(
    ("way", "change"),
    [
        ("sasl", {"kafka_password": "not the password"}),
        ("sasl", {"kafka_ca_file": None}),
        ("sasl", {"kafka_user": None, "kafka_password": None}),
        ("mutual", {"kafka_cert_file": None, "kafka_key_file": None}),
    ],
)
def test_wrong_credentials_point_to_their_settings(broker, open_memory, way, change):
    memory = open_memory(**getattr(broker, way) | change, kafka_timeout_s=1)

    with pytest.raises(Unavailable, match="does not let us in") as raised:
        memory.facts()
    assert "not the password" not in str(raised.value)
