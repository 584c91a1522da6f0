"""A recording lists its shots as they happened, whatever today's engine makes of its inputs."""

import json
import struct
import subprocess

import pytest
from every_shot import play_every_shot
from harness import PATIENCE_S, ROOT, Server, box, eventually, near, program
from recordings import CALL, PAUSE, RESULT, RESUME, calls, file_of, read, replay, write
from transports import connect

OLD = ROOT / "tests/support/version-1-shots.hitrec"  # never replace it
# As release 0.1.0 listed them: tick, shooter, weapon, verdict, victim, damage.
RELEASED = [
    (26, "ann", "rifle", "hit", "bob", 50), (26, "ann", "rifle", "miss", None, 0),
    (26, "ann", "rifle", "protected", "cat", 0), (26, "ann", "rifle", "miss", None, 0),
    (26, "ann", "shotgun", "hit", "bob", 15), (26, "ann", "railgun", "hit", "bob", 20),
    (26, "ann", "rocket", "hit", "bob", 28.4987), (26, "ann", "missile", "hit", "bob", 17),
    (26, "bot", "rocket", "hit", "bob", 52.1669), (46, "ann", "rocket", "miss", None, 0),
    (46, "ann", "missile", "miss", None, 0), (68, "ann", "volley", "hit", "dummy", 6),
    (68, "ann", "knife", "hit", "dummy", 11), (72, "ann", "rifle", "hit", "bob", 50),
    (96, "ann", "knife", "hit", "bob", 22), (240, "ann", "rifle", "hit", "bob", 50),
    (240, "ann", "rocket", "flying", None, 0),
]


def rules_of(records):
    return records[0][0][2]["rules"]


def refuse_shots(records):
    for weapon in rules_of(records)["weapons"].values():
        weapon["cooldown"] = 1


def fire_a_refused_shot(records):
    rules_of(records)["weapons"]["sling"] = {"kind": "projectile"}
    for record in calls(records, "fire")[:1]:
        record[0][5][0]["direction"] = [0, 1, 0]


def lose_entities(records):
    for record in calls(records, "entity.spawn"):
        record[0][5][0]["hitboxes"] = []


DIVERGENCES = {
    "damage": lambda records: rules_of(records)["weapons"]["rifle"].update(damage=1000),
    "wall": lambda records: records[1][0][2]["colliders"].append(box([-20, 0, 2.6], [20, 30, 2.8])),
    "fewer shots": refuse_shots,
    "more shots": fire_a_refused_shot,
    "fewer entities": lose_entities,
    "refused rules": lambda records: rules_of(records).update(linger=-1),
    "refused level": lambda records: records[1][0][2]["colliders"].append({"shape": "cloud"}),
}


def output(path, *flags):
    """Whether or not it diverges."""
    done = subprocess.run([program("hitd-replay"), path, *flags], capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout.splitlines()


def listed(path):
    return [json.loads(line) for line in output(path, "--list", "--json")]


def explained(path, shot):
    return json.loads(output(path, f"--explain={shot}")[0])


def altered(path, folder, divergence, version=2):
    records = read(path)
    DIVERGENCES[divergence](records)
    copy = write(folder / "altered.hitrec", records, version)
    assert replay(copy, status=1)[0].startswith("different: ")
    return copy


def facts(shot):
    """All of a summary but what a miss passed."""
    if shot["verdict"] not in ("miss", "blocked") or shot.get("cause") in ("target", "cancelled"):
        return shot
    return {key: value for key, value in shot.items() if key not in ("cause", "entity", "name", "millimetres")} | {
        "verdict": "miss"}


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    with Server("--record", folder) as server:
        shots = play_every_shot(server)
    return file_of(folder, "shots"), shots


@pytest.mark.parametrize("divergence", [None, *DIVERGENCES])
def test_version_1_lists_what_each_shot_did_then(tmp_path, divergence):
    path = altered(OLD, tmp_path, divergence, version=1) if divergence else OLD
    shots, lines = listed(path), [line.split("\t") for line in output(path, "--list")]
    assert len(shots) == len(lines) == len(RELEASED)
    for number, (shot, line, then) in enumerate(zip(shots, lines, RELEASED), 1):
        tick, shooter, weapon, verdict, victim, damage = then
        assert [shot[key] for key in ("shot", "tick", "shooter_name", "weapon", "verdict", "damage")] == [
            number, tick, shooter, weapon, verdict, near(damage)]
        assert line[:4] == [str(number), f"tick {tick}", f"{shot['shooter']} {shooter}", weapon]
        assert not victim or shot["name"] == victim
        assert verdict != "hit" or line[4].startswith(f'It hit "{victim}", and dealt {damage} damage in all.')
    assert (shots[0]["tag"], shots[1]["clamp"]) == (7, "max_rewind")


@pytest.mark.parametrize("divergence", [None, "fewer shots", "more shots", "refused level"])
def test_explain_means_the_shot_that_is_listed(tmp_path, divergence):
    path = altered(OLD, tmp_path, divergence, version=1) if divergence else OLD
    for shot in listed(path):
        assert shot.items() <= explained(path, shot["shot"]).items()
    assert "there is no shot 18: it has 17" in replay(path, "--explain", 18, status=2)[1]


def test_a_replay_that_agrees_lists_as_the_server_did(today):
    path, shots = today
    assert replay(path)[0].startswith("same: ") and listed(path) == [near(shot) for shot in shots]
    assert shots[1]["millimetres"] > 0 and "diverged" not in explained(path, 2)


@pytest.mark.parametrize("divergence", DIVERGENCES)
def test_stored_outcomes_tell_what_the_server_did(today, tmp_path, divergence):
    path, shots = today
    stored = listed(altered(path, tmp_path, divergence))
    assert [facts(shot) for shot in stored] == [near(facts(shot)) for shot in shots]


def test_a_diverged_explanation_has_the_stored_hits_and_says_so(today, tmp_path):
    path, shots = today
    copy = altered(path, tmp_path, "wall")
    for shot in shots:
        then, now = explained(path, shot["shot"]), explained(copy, shot["shot"])
        for key in "hits", "splashes", "asked", "at", "ended", "range", "radius", "world", "tick_rate":
            assert now.get(key) == then.get(key), (shot, key)
        assert [ray["direction"] for ray in now["rays"]] == [ray["direction"] for ray in then["rays"]]
        assert now["diverged"].startswith("at tick ") and "The replay has diverged" in now["text"]
        assert not {"nearest_miss", "blocked", "millimetres"} & now.keys()
    assert explained(copy, 1)["bodies"] == []  # the new wall stops it
    assert explained(copy, 3)["bodies"] == explained(path, 3)["bodies"] != []
    assert explained(copy, 7)["path"] == [near(point) for point in explained(path, 7)["path"]]


def test_a_levels_own_door_is_no_body_in_the_stored_outcomes(tmp_path):
    door = {"name": "door", "position": [0, 0, 5], "hitboxes": [box([-1, -1, 0], [1, 1, 0.1])]}
    with Server("--record", tmp_path) as server:
        host = server.connect("host")
        host.call("world.create", world="door", clock="manual", level={"colliders": [], "entities": [door]})
        fired = host.call("entity.fire", id=host.ball([0, 0, 0]), weapon="rifle", direction=[0, 0, 1])
        assert [hit["name"] for hit in fired["hits"]] == ["door"]
    path = file_of(tmp_path, "door")
    shots = listed(path) + listed(altered(path, tmp_path, "refused rules"))
    assert [(shot["verdict"], shot["damage"]) for shot in shots] == [("miss", 0)] * 2


def test_a_slow_projectile_is_listed_with_its_damage_after_many_other_shots(tmp_path):
    with Server("--record", tmp_path) as server:
        host = server.connect("host")
        weapons = {"rifle": {"cooldown": 0}, "rocket": {"kind": "projectile", "damage": 60}}
        host.call("world.create", world="busy", clock="manual", rules={"weapons": weapons})
        shooter = host.ball([0, 0, 0])
        host.ball([0, 0, 10], name="far")
        host.call("entity.fire", id=shooter, weapon="rocket", direction=[0, 0, 1])
        for _ in range(300):
            host.call("entity.fire", id=shooter, weapon="rifle", direction=[0.1, 0, 1])
        host.step(30)
    shots = listed(file_of(tmp_path, "busy"))
    assert [shot["shot"] for shot in shots] == list(range(1, 302))
    assert (shots[0]["name"], shots[0]["damage"]) == ("far", 60) and all("millimetres" in shot for shot in shots[1:])


def test_the_queries_of_version_1_and_their_pauses_are_passed_over(tmp_path):
    with Server("--record", tmp_path) as server:
        host = server.connect("host")
        host.call("world.create", world="jobs", clock="manual")
        shooter = host.ball([0, 0, 0])
        host.ball([0, 0, 10])
        host.call("entity.fire", id=shooter, weapon="rifle", direction=[0, 0, 1])
    records = read(file_of(tmp_path, "jobs"))
    shot = calls(records, "entity.fire")[0]
    head = shot[0][1:4]
    batch = [[CALL, *head, "raycast.batch", [{"rays": struct.pack("<7f", 0, 5, 0, 1, 0, 0, 9) * 5000}]], [PAUSE, 4096]]
    records[records.index(shot):records.index(shot)] = batch, [[RESUME, *head], [RESULT, {"distances": b""}]]
    shot = explained(write(tmp_path / "altered.hitrec", records), 1)
    assert shot["damage"] == 25 and "diverged" not in shot


def test_the_cause_of_a_clamp_is_inferred(tmp_path):
    with Server("--record", tmp_path) as server:
        host, player = server.connect("host"), connect(server, "udp", "player")
        rules = {"max_rewind": 0.9, "weapons": {"rifle": {"cooldown": 0}}}
        host.call("world.create", world="live", rules=rules)
        player.call("world.join", world="live")
        clamps = []

        def clamp_of(at):
            player.call("fire", weapon="rifle", direction=[0, 0, 1], at=at)
            clamps.append(host.call("shot.list", limit=1)["shots"][0]["clamp"])
            return clamps[-1]

        eventually(lambda: player.call("ping")["tick"] > 25)
        eventually(lambda: clamp_of(1) == "round_trip")
        assert clamp_of(1e6) == "future"
    assert [shot["clamp"] for shot in listed(altered(file_of(tmp_path, "live"), tmp_path, "refused rules"))] == clamps
