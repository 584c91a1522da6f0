"""hitd --record: whatever a world did, its recording replays."""

import json
import os
import re
import resource
import signal
import struct
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from harness import PATIENCE_S, SECRET, Server, add_player, eventually, program, room, token
from recordings import (BEHIND, CALL, CLIENT, END, LOOK, REFUSAL, ROUND_TRIP, STEP, calls, file_of, outcomes,
                        play_a_match, read, replay)


def replayed(folder, world):
    """The records of a world, which must replay."""
    assert replay(file_of(folder, world))[0].splitlines()[-1].startswith("same: ")
    return read(file_of(folder, world))


def test_a_match_replays_and_its_shots_are_explained_as_they_were(tmp_path):
    (tmp_path / "secret").write_text(SECRET)
    tokens = {"host": token(role="host"), "ann": token(sub="a", team=1), "bob": token(sub="b", team=2)}
    with Server("--record", tmp_path / "new", "--secret-file", tmp_path / "secret") as server:
        live = play_a_match(server, **tokens)
    records, path = replayed(tmp_path / "new", "match"), file_of(tmp_path / "new", "match")
    replayed(tmp_path / "new", "default")
    assert records[-1][0][::2] == [END, "closed"] and len(calls(records, "fire")) == 3
    assert [record[0][3].get("team") for record in records if record[0][0] == CLIENT] == [None, 1, 2, 2]  # one rejoins
    assert not any(part.encode() in path.read_bytes() for text in tokens.values() for part in text.split("."))

    def rounded(text):
        return json.loads(text, parse_float=lambda number: round(float(number), 6))

    for shot in live:
        assert rounded(replay(path, "--explain", shot["shot"])[0]) == rounded(json.dumps(shot))


@pytest.mark.parametrize("threads", [0, 2])
def test_jobs_that_others_interrupt_replay_and_queries_are_left_out(tmp_path, threads):
    with Server("--record", tmp_path, "--batch-threads", threads) as server:
        host, other = server.connect("host"), server.connect("host")
        world = host.world(*room())
        other.call("world.create", world="elsewhere")
        for number in range(1, 5001):
            host.send([2, "entity.spawn", [{"id": number, "position": [number, 0, 0],
                                            "hitboxes": [{"shape": "sphere", "radius": 0.4}]}]])
        host.call("ping")
        host.send([0, 0, "entity.list", []])
        host.send([0, 0, "raycast.batch", [{"rays": struct.pack("<7f", 4990, 0, 9, 0, 0, -1, 99) * 20000}]])
        host.send([0, 0, "world.step", [{"ticks": 8}]])
        for turn in range(300):
            other.send([2, "entity.move", [{"world": world, "poses": [[4990, 4990, turn % 2, turn / 100]]}]])
            if turn % 10 == 0:
                other.call("ping")
        assert [host.response()[2] for _ in range(3)] == [None] * 3
    assert {record[0][4] for record in replayed(tmp_path, world) if record[0][0] == CALL} == {
        "entity.spawn", "entity.move"}


def test_a_players_query_is_kept_only_as_a_look(tmp_path):
    with Server("--record", tmp_path) as server:
        host = server.connect("host")
        world = host.world()
        player = add_player(server, host, [0, 0, 0])
        for _ in range(50):
            player.call("visibility", radius=1, tolerance=1e-6, triangles=True)
            assert player.refusal("send", data=bytes(15_000))[0] == 413
    assert [record[0][0] for record in replayed(tmp_path, world)].count(LOOK) == 50
    assert file_of(tmp_path, world).stat().st_size < 10_000


def test_a_player_that_reads_slowly_replays(tmp_path):
    with Server("--record", tmp_path) as server:
        host = server.connect("host")
        world = host.world(rules={"fog_of_war": False})
        for number in range(300):
            host.ball([number, 0, 0], state="x" * 1000)
        add_player(server, host, [0, 0, 5])
        host.step(12)
    assert outcomes(replayed(tmp_path, world), BEHIND)


def test_a_stall_in_real_time_replays(tmp_path):
    with Server("--record", tmp_path) as server:
        player = server.connect("player")
        player.call("world.join")
        server.process.send_signal(signal.SIGSTOP)
        for _ in range(700):
            player.send([2, "fire", [{"weapon": "rifle", "direction": [0, 1, 0], "at": 0}]])
        time.sleep(0.3)
        server.process.send_signal(signal.SIGCONT)
        eventually(lambda: player.send([0, 0, "ping", []]) or player.response()[2] is None)
    records = replayed(tmp_path, "default")
    assert any(record[0][3] > 0.2 for record in calls(records, "fire")) and outcomes(records, REFUSAL)


def test_a_swarm_on_a_bad_network_replays_on_every_instruction_set_after_a_crash(tmp_path):
    server = Server("--record", tmp_path)
    flags = f"--server 127.0.0.1:{server.ports['udp']} --players 8 --seconds 60 --rtt 80 --jitter 20 --loss 3"
    swarm = subprocess.Popen([program("hitd-swarm"), *flags.split()], stdout=subprocess.DEVNULL)
    try:
        eventually(lambda: any(len(calls(read(path), "fire")) > 20 for path in tmp_path.iterdir()))
    finally:
        for process in server.process, swarm:
            process.kill()
            process.wait()
    path = max(tmp_path.iterdir(), key=os.path.getsize)
    assert {STEP, CALL, ROUND_TRIP} <= {record[0][0] for record in read(path)}
    sets = [name for name in ("scalar", "sse2", "avx2", "avx512", "neon")
            if subprocess.run([program("hitd"), "--simd", name, "--version"], capture_output=True).returncode == 0]
    assert len(sets) >= 1
    for name in sets:
        cut, verdict = replay(path, "--simd", name)[0].splitlines()
        assert cut.startswith("cut short: ") and verdict.startswith("same: ")


def test_no_name_leads_out_of_the_folder(tmp_path):
    names = ["../up", "/tmp/x", "..", ".", "a\nb", "-rf", "é" * 127, "a/b", "a_b", "a_b"]
    with Server("--record", tmp_path / "in") as server:
        host = server.connect("host")
        for name in names:
            host.call("world.create", world=name)
            host.call("world.destroy", world=name)
    assert os.listdir(tmp_path) == ["in"]
    assert sorted(read(path)[0][0][2]["world"] for path in (tmp_path / "in").iterdir()) == sorted(names + ["default"])


def test_a_long_match_goes_on_in_further_files(tmp_path):
    with Server("--record", tmp_path, "--record-limit", "8k") as server:
        host = server.connect("host")
        world = host.world(*room() * 100)
        shooter = host.ball([0, 0, 0])
        host.step(3000)
        host.call("entity.fire", id=shooter, weapon="rifle", direction=[0, 0, 1])
    parts = sorted(tmp_path.glob(f"*-{world}.*"))
    assert len(parts) > 10 and {part.stat().st_size for part in parts[:-1]} == {8192}
    for part in parts[0], parts[4]:
        assert replay(part)[0].startswith(f'same: world "{world}", 3000 ticks')
    assert replay(parts[0], "--list")[0].startswith("1\ttick 3000\t")
    joined = subprocess.run([program("hitd-replay"), "-"], input=b"".join(map(Path.read_bytes, parts)), check=True,
                            capture_output=True)
    assert joined.stdout.startswith(b"same: ")
    parts[-2].unlink()
    assert replay(parts[0])[0].startswith("cut short: ")
    parts[0].unlink()
    assert f"{parts[0].name}: No such file" in replay(parts[1], status=2)[1]


def test_a_quota_deletes_the_oldest_whole_and_never_one_that_is_being_written(tmp_path):
    def size():
        return sum(path.stat().st_size for path in tmp_path.glob("2*.hitrec"))

    def record(world, ticks):
        host.call("world.create", world=world, clock="manual")
        host.call("world.step", world=world, ticks=ticks)
        eventually(lambda: list(tmp_path.glob(f"*-{world}.hitrec")))

    (tmp_path / "mine.hitrec").write_bytes(bytes(500_000))
    with Server("--record", tmp_path, "--record-limit", "16k", "--record-quota", "200k") as server:
        host = server.connect("host")
        host.call("world.destroy", world="default")
        record("live", 100)
        for number in range(6):
            record(f"w{number}", 2000)
            host.call("world.destroy", world=f"w{number}")
            eventually(lambda: "cut short" not in replay(file_of(tmp_path, f"w{number}"))[0])
            assert size() <= 200 << 10
        assert not list(tmp_path.glob("*-w0.*")) and (tmp_path / "mine.hitrec").exists()
        host.call("world.step", world="live", ticks=20_000)
        eventually(lambda: host.call("ping") and [each["reason"] for each in host.take("unrecorded")] == ["disk"])
    assert size() <= 200 << 10 and replay(file_of(tmp_path, "live"))[0].startswith("cut short: ")


def test_a_world_whose_level_file_drew_warnings_replays_the_same(tmp_path):
    (tmp_path / "floor.obj").write_text("v -9 0 -9\nv 9 0 -9\nv 0 0 9\nf 1 3 2\n")
    with Server("--record", tmp_path / "recordings", "--levels", tmp_path) as server:
        assert server.connect("host").call("world.create", world="floor", level="floor")["warnings"]
        assert server.connect("spectator").call("world.join", world="floor")["warnings"]
    assert replay(file_of(tmp_path / "recordings", "floor"))[0].startswith("same: ")


def test_a_full_disk_stops_only_the_recording(tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    with open(tmp_path / "log", "w") as log, Server("--record", tmp_path, stderr=log, preexec_fn=fill_disk) as server:
        host = server.connect("host")
        world = host.world()
        host.step(1000)
        eventually(lambda: f'"{world}": its recording stops: File too large' in (tmp_path / "log").read_text())
        assert host.step(10) == 1010
        assert [(each["world"], each["reason"]) for each in host.take("unrecorded")] == [(world, "disk")]
        with urllib.request.urlopen(f"http://127.0.0.1:{server.ports['http']}/metrics") as page:
            assert re.search(rb"^hitd_recordings_stopped_total [12]$", page.read(), re.M)  # perhaps "default" too
    assert replay(file_of(tmp_path, world))[0].startswith("cut short: ")


@pytest.mark.parametrize("flag, value", [
    ("--record", "/dev/null"), ("--record", "/dev/null/in"), ("--record-limit", "10"), ("--record-limit", "5X"),
    ("--record-limit", "nan"), ("--record-limit", "-1G"),
])
def test_a_bad_flag_is_named(flag, value):
    done = subprocess.run([program("hitd"), flag, value], capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode != 0 and done.stderr.startswith(f"hitd: {flag}: ")
