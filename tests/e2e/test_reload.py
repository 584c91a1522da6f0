"""SIGHUP: a new secret and a new certificate."""

import os
import ssl
import subprocess

import pytest
from harness import SECRET, Refused, eventually, token
from operated import Operated, make_certificate, scrape
from transports import connect, open_stream

SECOND, THIRD = "second " * 5 + "secret", "third " * 6 + "secret"


class Secured(Operated):
    def __init__(self, folder, *flags):
        self.secret = folder / "secret"
        self.secret.write_text(SECRET)
        self.certificate, self.key = make_certificate(folder, "server")
        super().__init__(folder, "--secret-file", self.secret, "--tls-cert", self.certificate, "--tls-key", self.key,
                         "--metrics-port", 0, *flags)

    def rotate(self, secret):
        self.secret.write_text(secret + "\r\n")
        return self.reload("certificate was read again")

    def complaint_about(self, secret, **claims):
        try:
            self.connect("player", token=token(secret, **claims))
        except Refused as refusal:
            return refusal.message
        return None

    def takes(self):
        return [secret for secret in (SECRET, SECOND, THIRD) if not self.complaint_about(secret)]

    def trust(self):
        return ssl.create_default_context(cafile=self.certificate)


@pytest.fixture
def secured(tmp_path):
    with Secured(tmp_path) as server:
        yield server


def test_the_previous_secret_stays_good_until_the_next_change(secured):
    host = secured.connect("host", token=token(role="host"))
    assert secured.takes() == [SECRET]
    assert "good for 3600 s" in secured.rotate(SECOND) and secured.takes() == [SECRET, SECOND]
    assert "expired" in secured.complaint_about(SECRET, exp=1)
    assert "as it was" in secured.rotate(SECOND) and secured.takes() == [SECRET, SECOND]
    secured.rotate(THIRD)
    assert secured.takes() == [SECOND, THIRD]
    assert host.call("stats")["worlds"] == 1 and "second" not in secured.log()


@pytest.mark.parametrize("overlap", [0, 1])
def test_the_previous_secret_ends_with_the_overlap(tmp_path, overlap):
    with Secured(tmp_path, "--secret-overlap", overlap) as server:
        server.rotate(SECOND)
        assert server.takes() == [SECOND] or overlap and eventually(lambda: server.takes() == [SECOND])


def test_a_token_is_spent_across_a_change(secured):
    assert secured.complaint_about(SECRET, jti="once") is None
    secured.rotate(SECOND)
    assert secured.complaint_about(SECRET, jti="once")


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_new_chain_with_another_kind_of_key_replaces_the_old(secured, tmp_path, version):
    old_trust = secured.trust()
    earlier = connect(secured, "ws", "host", tls=old_trust, token=token(role="host"))
    root, root_key = make_certificate(tmp_path, "root")

    def issue(name, issuer, issuer_key, *key):
        subprocess.run(["openssl", "req", "-x509", "-nodes", "-newkey", *key, "-subj", f"/CN={name}", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-CA", issuer, "-CAkey", issuer_key, "-out", f"{name}.crt",
                        "-keyout", f"{name}.key"], cwd=tmp_path, check=True, capture_output=True)
        return (tmp_path / f"{name}.crt").read_text()

    middle = issue("middle", root, root_key, "ed25519")
    secured.certificate.write_text(issue("server", "middle.crt", "middle.key", "rsa:2048") + middle)
    secured.reload("certificate was read again")
    trust = ssl.create_default_context(cafile=root)
    trust.maximum_version = old_trust.maximum_version = version
    connect(secured, "ws", "player", tls=trust, token=token())
    with pytest.raises(ssl.SSLCertVerificationError):
        open_stream(secured.ports["http"], old_trust)
    assert earlier.call("stats")["worlds"] == 1


def replace_with_pipe(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize("damage, words", [
    (lambda server: server.secret.write_text("short"), "secret: a secret needs 32 bytes"),
    (lambda server: server.secret.unlink(), "secret: No such file"),
    (lambda server: replace_with_pipe(server.secret), "secret: is not a regular file"),
    (lambda server: replace_with_pipe(server.key), "server.key: is not a regular file"),
    (lambda server: os.truncate(server.certificate, 200), "server.crt: is not a certificate"),
    (lambda server: make_certificate(server.key.parent, "other")[1].rename(server.key), "is not the key of"),
])
def test_one_bad_file_changes_nothing_and_is_named(secured, tmp_path, damage, words):
    old_trust = secured.trust()
    secured.secret.write_text(SECOND)
    make_certificate(tmp_path, "server")
    damage(secured)
    assert words in secured.reload("failed, and changed nothing")
    assert secured.takes() == [SECRET] and scrape(secured, port="metrics")["reload_failed"] == 1
    connect(secured, "ws", "player", tls=old_trust, token=token())

    for path in secured.secret, secured.key:
        path.unlink(missing_ok=True)
    make_certificate(tmp_path, "server")
    secured.rotate(SECOND)
    assert scrape(secured, port="metrics")["reload_failed"] == 0
    connect(secured, "ws", "player", tls=secured.trust(), token=token(SECOND))
