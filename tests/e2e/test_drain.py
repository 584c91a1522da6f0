"""SIGTERM, with and without --drain."""

import signal
import time

import pytest
from operated import Operated, get, scrape


def drain(server):
    return server.signal(signal.SIGTERM, "drain: waiting")


def outlasts_some_checks(server):
    time.sleep(0.4)
    return get(server, "/healthz") == (200, "ok\n")


@pytest.fixture
def patient(tmp_path):
    with Operated(tmp_path, "--drain", 3600) as server:
        yield server


def test_running_worlds_go_on_and_no_new_one_starts(patient):
    host = patient.connect("host")
    first, second = host.world(), host.world()
    assert get(patient, "/readyz") == (200, "ok\n") and scrape(patient)["draining"] == 0
    assert "worlds running: 2" in drain(patient)
    assert get(patient, "/readyz") == (503, "draining\n") and scrape(patient)["draining"] == 1
    assert host.refusal("world.create", world="late") == (503, "world")
    player = patient.connect("player")
    player.call("world.join", world=second)
    host.call("world.destroy", world=first)
    assert outlasts_some_checks(patient) and host.step() == 1
    host.call("world.destroy", world=second)
    assert patient.has_ended_well()
    with pytest.raises(ConnectionError):
        player.response()
    assert player.events[-1][0] == "detached"


@pytest.mark.parametrize("role", ["player", "host"])
def test_the_default_world_runs_while_a_player_or_host_is_in_it(patient, role):
    client = patient.connect(role)
    for each in client, patient.connect("spectator"):
        each.call("world.join")
    assert "worlds running: 1" in drain(patient) and outlasts_some_checks(patient)
    client.call("world.leave")
    assert patient.has_ended_well()


def test_with_no_world_running_it_ends_at_once(patient):
    patient.connect("host")
    assert "worlds running: 0" in drain(patient) and patient.has_ended_well()


def test_it_ends_when_the_time_is_up(tmp_path):
    with Operated(tmp_path, HITD_DRAIN="1") as server:
        server.connect("host").world()
        began = time.monotonic()
        assert "worlds cut short: 1" in server.signal(signal.SIGTERM, "time is up")
        assert server.has_ended_well() and time.monotonic() - began >= 1


@pytest.mark.parametrize("second", [signal.SIGTERM, signal.SIGINT])
def test_a_second_signal_ends_it_at_once(patient, second):
    patient.connect("host").world()
    drain(patient)
    patient.process.send_signal(second)
    assert patient.has_ended_well()


@pytest.mark.parametrize("flags, stop", [([], signal.SIGTERM), (["--drain", 3600], signal.SIGINT)])
def test_nothing_waits_without_the_flag_or_after_sigint(tmp_path, flags, stop):
    with Operated(tmp_path, *flags) as server:
        server.connect("host").world()
        server.process.send_signal(stop)
        assert server.has_ended_well() and server.log() == ""
