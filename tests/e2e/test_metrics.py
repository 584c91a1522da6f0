"""/metrics, the port that keeps it private, and the alert rules."""

import re
import time

import pytest
from harness import ROOT, SECRET, Server, add_player, eventually, token
from operated import complaint, get, make_certificate, promtool, scrape
from transports import UPGRADE, connect

ALERTS = ROOT / "docker/alerts.yaml"


def by_transport(server, name):
    metrics = scrape(server)
    return [metrics[f'{name}{{transport="{transport}"}}'] for transport in ("tcp", "udp", "ws")]


@pytest.fixture
def private(tmp_path):
    """A server with every kind of metric, on a port of their own."""
    certificate, key = make_certificate(tmp_path, "server")
    with Server("--tls-cert", certificate, "--tls-key", key, "--metrics-port", 0) as server:
        yield server


def test_promtool_takes_the_metrics_and_the_manual_lists_them(private):
    text = get(private, "/metrics", "metrics")[1]
    promtool("check", "metrics", input=text)
    names = re.findall(r"^# TYPE (\w+)", text, re.M)
    assert names == re.findall(r"^\| `(hitd_\w+)", (ROOT / "docs/operations.md").read_text(), re.M)
    assert set(re.findall(r"hitd_\w+", ALERTS.read_text())) <= set(re.findall(r"^\w+", text, re.M))
    days_left = (scrape(private, port="metrics")["certificate_expiry_timestamp_seconds"] - time.time()) / 86400
    assert 29 < days_left <= 30


def test_the_alerts_fire_when_they_should_and_not_otherwise():
    promtool("test", "rules", ROOT / "tests/e2e/alert_cases.yaml")
    cases = (ROOT / "tests/e2e/alert_cases.yaml").read_text()
    manual = (ROOT / "docs/operations.md").read_text()
    for alert in re.findall(r"alert: (\w+)", ALERTS.read_text()):
        assert alert in cases and f"`{alert}`" in manual


def test_connections_are_counted_by_transport(server):
    clients = [connect(server, transport, "player") for transport in ("tcp", "udp", "udp", "ws", "ws", "ws")]
    assert by_transport(server, "connections") == [1, 2, 3]
    clients[0].socket.close()
    for client in clients[1], clients[3]:
        client.socket.sendall(b"\xc1")
    eventually(lambda: by_transport(server, "connections") == [0, 1, 2])
    assert by_transport(server, "connections_opened_total") == [1, 2, 3]
    assert by_transport(server, "connections_dropped_total") == [0, 1, 1]


def test_play_and_refusals_are_counted_and_clients_add_no_series(server, host):
    before = scrape(server)
    host.world(world='a"}\\ 1')
    host.world_name = name = 'a"}\\ 1'
    player = add_player(server, host, [0, 0, 0])
    host.step(90)
    player.call("fire", weapon="rifle", direction=[1, 0, 0], at=1)
    player.call("move", position=[50, 0, 0])
    player.send([2, "no.such", [{}]])
    assert [player.refusal(method)[0] for method in ("nor.this", "stats")] == [404, 403]
    assert [scrape(server)[each] for each in ("worlds", "players", "worlds_ended_total")] == [2, 1, 0]
    host.call("world.destroy", world=name)

    after = scrape(server)
    assert after.keys() == before.keys()
    counted = ("worlds", "players", "worlds_ended_total", "shots_total", "clamped_shots_total", "corrections_total")
    assert [after[each] for each in counted] == [1, 0, 1, 1, 1, 1]
    refusals = {name[-5:-2]: count for name, count in after.items() if name.startswith("refusals") and count}
    assert refusals == {"403": 1, "404": 2}
    assert before["received_bytes_total"] < after["received_bytes_total"] < host.call("stats")["bytes_in"]
    assert before["sent_bytes_total"] < after["sent_bytes_total"] <= host.call("stats")["bytes_out"]


@pytest.mark.parametrize("name, field", [("tick_duration_seconds", "tick_ms"), ("tick_delay_seconds", "delay_ms")])
def test_a_histogram_agrees_with_stats(server, host, name, field):
    eventually(lambda: host.call("stats")["ticks"] > 10)
    host.call("world.destroy", world="default")
    times, metrics = host.call("stats")[field], scrape(server)
    bounds = re.findall(name + r'_bucket\{le="([^"]+)', " ".join(metrics))
    assert len(bounds) == 18
    for bound in bounds:
        within = [bucket["count"] for bucket in times["buckets"] if bucket["bound"] < float(bound) * 1000.001]
        assert metrics[f'{name}_bucket{{le="{bound}"}}'] == sum(within)
    rounded_up = sum(bucket["bound"] * bucket["count"] for bucket in times["buckets"]) / 1000
    assert metrics[f"{name}_sum"] == pytest.approx(rounded_up, rel=0.03, abs=1e-6 * metrics[f"{name}_count"])


def test_the_process_is_measured(server):
    idle = server.open_files()
    for _ in range(20):
        server.connect("host")
    metrics = scrape(server)
    assert metrics["process_open_fds"] == idle + 21 < metrics["process_max_fds"]
    assert server.memory() / 2 < metrics["process_resident_memory_bytes"] < server.memory() * 2
    assert metrics["process_cpu_seconds_total"] > 0 and metrics["uptime_seconds"] > 0


def test_their_own_port_takes_the_metrics_off_the_public_one(tmp_path):
    (tmp_path / "secret").write_text(SECRET)
    with Server("--secret-file", tmp_path / "secret", "--metrics-port", 0, "--metrics-bind", "127.0.0.1") as server:
        paths = ("/metrics", "/healthz", "/readyz", "/", "/ws")
        assert [get(server, path)[0] for path in paths] == [404, 200, 200, 200, 426]
        assert [get(server, path, "metrics", Host="pod.example")[0] for path in paths] == [200, 200, 200, 404, 404]
        assert get(server, "/ws", "metrics", **UPGRADE)[0] == 404
        connect(server, "ws", "player", token=token())
        assert "--metrics-port: cannot listen" in complaint("--metrics-port", server.ports["metrics"])


def test_their_port_stays_on_loopback_and_out_of_reach_of_foreign_pages(tmp_path):
    with Server("--bind", "127.0.0.2", "--metrics-port", 0) as server:
        assert get(server, "/metrics", "metrics")[0] == 200
        assert get(server, "/metrics", "metrics", Host="game.example")[0] == 403
    assert "--metrics-bind: needs --metrics-port" in complaint("--metrics-bind", "127.0.0.2")
    assert "--metrics-bind: without --secret-file" in complaint("--metrics-bind", "0.0.0.0", "--metrics-port", 0)
