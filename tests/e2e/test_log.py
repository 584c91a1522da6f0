"""The log's formats, and what clients cannot do to it."""

import json
import re
import signal

import pytest
from harness import SECRET, eventually, token
from operated import Operated, get, run, scrape
from transports import TEXT, TRANSPORTS, UPGRADE, connect


def messages(server):
    lines = [json.loads(line) for line in server.log().split("\n")[:-1]]
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", line["time"]) for line in lines)
    return [line["message"] for line in lines]


def log_a_name(server, host, name):
    """Makes a world that ends by itself, which is logged with its name."""
    ended = server.log().count("nobody was attached")
    host.call("world.create", world=name, idle_timeout=0.001)
    host.call("world.leave")
    eventually(lambda: server.log().count("nobody was attached") > ended)


def test_json_stays_valid_whatever_a_client_is_called(tmp_path):
    names = {'"}\\': '"}\\', '\n{"time":0}\x1b[2J\x7f': '?{"time":0}?[2J?', "%s%n": "%s%n", "é𝄞\u2028": "é𝄞\u2028",
             '"' * 255: '"' * 255}
    with Operated(tmp_path, "--log-format", "json", "--levels", tmp_path) as server:
        host = server.connect("host")
        for name in names:
            log_a_name(server, host, name)
        assert [said[len('world "'):said.rindex('" ended')] for said in messages(server)] == list(names.values())
        for odd in "", "x":
            level = odd + "é" * 120
            (tmp_path / f"{level}.json").write_bytes(b'{"' + b"\xc3\xa9" * 300 + b'\xff": 1}')
            assert host.refusal("world.create", world="w", level=level)[1] == "level"
        assert len(messages(server)) == len(names) + 2


def test_a_failed_start_is_json_too():
    ended = run("--log-format", "json", "--rules", 'ab"sent')
    assert ended.returncode == 1 and json.loads(ended.stderr)["message"].startswith('ab"sent: No such file')


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_no_token_reaches_the_log(tmp_path, log_format):
    (tmp_path / "secret").write_text(SECRET)
    good, forged, expired = token(role="host"), token("x" * 32), token(exp=1)
    with Operated(tmp_path, "--log-format", log_format, "--secret-file", tmp_path / "secret",
                  "--levels", tmp_path) as server:
        for transport in TRANSPORTS:
            client = connect(server, transport)
            for bad in forged, expired:
                assert client.refusal("hello", protocol=1, token=bad)[0] == 401
            client.call("hello", protocol=1, token=good, name=good)
            client.socket.sendall(b"\xc1" + good.encode())
        connect(server, "ws").socket.sendall(good.encode(), TEXT)
        assert get(server, f"/{good}?token={good}", Authorization=f"Bearer {good}")[0] == 404
        host = server.connect("host", token=token(role="host", sub=good))
        assert host.refusal("world.create", world="w", level=good)[0] == 404
        log_a_name(server, host, f"match.{good}")
        eventually(lambda: server.log().count("closed: ") == 4)
        assert server.log().count("[token]") == 3
        for part in f"{good}.{forged}.{expired}".split("."):
            assert part not in server.log()


def test_a_refused_request_is_logged_without_its_url(tmp_path):
    with Operated(tmp_path) as server:
        assert get(server, "/ws?token=password", **UPGRADE, Origin="https://password.example")[0] == 403
        assert "refused" in server.log() and "password" not in server.log()


def test_a_flood_is_cut_short_and_counted_and_hides_no_notice(tmp_path):
    with Operated(tmp_path, "--log-format", "json") as server:
        def flood():
            for _ in range(50):
                stray = server.connect()
                stray.socket.sendall(b"\xc1")
                assert stray.is_closed()
            return scrape(server)["log_dropped_lines_total"]

        dropped = eventually(flood)
        server.signal(signal.SIGHUP, "reload: there is no secret or certificate")
        said = "\n".join(messages(server))
        assert sum(map(int, re.findall(r"log: (\d+) lines were dropped", said))) == dropped
        assert said.count("closed: ") + dropped == len(server.clients)
