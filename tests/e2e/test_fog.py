"""Fog of war, as players hear it."""

import math
import random

import pytest
from harness import add_player, box, known, near, sphere, wall

X, ORIGIN = [1, 0, 0], [0, 0, 0]
# It ends at z = 0, and the viewer at the origin looks along its end.
CORNER = box([10, -50, -50], [11, 50, 0])


def heard(player):
    """Takes every event that the player has been sent."""
    player.call("ping")
    events, player.events = player.events, []
    return events


def test_an_enemy_is_hidden_from_every_channel(server, host):
    host.world(box([10, -50, -50], [11, 50, 50], layers=1))
    viewer, mate = add_player(server, host, ORIGIN, team=1), add_player(server, host, [20, 0, 9], team=1)
    hidden, in_view = add_player(server, host, [20, 0, 0], team=2), add_player(server, host, [0, 0, 20], team=2)
    crate = host.ball([30, 0, 30], layers=13)
    host.step(60)
    assert known(viewer) == {viewer.entity, mate.entity, in_view.entity, crate}
    assert hidden.entity not in [event["entity"] for event in viewer.take("appeared")]
    assert viewer.call("line_of_sight", to=in_view.entity) == {"visible": True}
    assert viewer.call("line_of_sight", to=hidden.entity) == viewer.call("line_of_sight", to=123) == {"visible": False}
    assert viewer.call("visibility")["entities"] == [in_view.entity]
    assert all("entity" not in hit for hit in viewer.call("raycast", direction=X, all=True)["hits"])
    assert viewer.refusal("fire", weapon="missile", target=hidden.entity) == (409, "target")

    hidden.call("fire", weapon="rocket", direction=X)
    assert viewer.call("fire", weapon="rifle", direction=X)["hits"] == []
    assert [(hit["shooter"], hit["health"]) for hit in hidden.take("hit")] == [(viewer.entity, 50)]
    host.step(6)
    assert viewer.take("launched", "hit") == []
    assert [event["shooter"] for event in viewer.take("fired")] == [viewer.entity]
    host.call("entity.update", id=hidden.entity, health=0)
    assert [event["entity"] for event in viewer.take("died")] == [hidden.entity]


def test_without_the_rule_all_is_known(server, host):
    host.world(CORNER, rules={"fog_of_war": False})
    viewer, enemy = add_player(server, host, ORIGIN), add_player(server, host, [20, 0, -20])
    host.step(3)
    assert enemy.entity in known(viewer)


@pytest.mark.parametrize("who_runs", ["the enemy", "the viewer"])
def test_an_enemy_is_known_before_the_corner_is_rounded(server, host, who_runs):
    host.world(CORNER)
    stander, runner = add_player(server, host, ORIGIN), add_player(server, host, [20, 0, -15])
    viewer, enemy = (stander, runner) if who_runs == "the enemy" else (runner, stander)
    host.step(60)
    assert known(viewer) == {viewer.entity}
    for stride in range(1, 37):
        runner.call("move", position=[20, 0, -15 + 0.39 * stride])
        host.step(3)
    assert viewer.call("line_of_sight", to=enemy.entity) == {"visible": False}
    assert enemy.entity in known(viewer)


def test_an_enemy_who_hides_is_gone_in_half_a_second(server, host):
    host.world(CORNER)
    viewer, enemy = add_player(server, host, ORIGIN), host.ball([20, 1, 5])
    host.step(3)
    assert enemy in known(viewer)
    host.move(enemy, 20, 1, -20)
    host.step(12)
    assert enemy in known(viewer)
    host.step(18)
    assert enemy not in known(viewer)
    assert [event["entity"] for event in viewer.take("vanished")] == [enemy]


def test_a_teleport_into_hiding_is_not_followed(server, host):
    host.world(CORNER)
    viewer, enemy = add_player(server, host, ORIGIN), host.ball([20, 1, 5])
    host.step(6)
    host.call("entity.update", id=enemy, position=[20, 1, -20], teleport=True)
    host.step(3)
    assert enemy not in known(viewer)


@pytest.mark.parametrize("blocker", [wall(5, -20, 6, 20), sphere(ORIGIN, 9), sphere([10, 0, 0], 8)])
def test_doors_and_smoke_hide_until_they_go(server, host, blocker):
    host.world()
    viewer, enemy = add_player(server, host, ORIGIN), host.ball([20, 1.6, 0])
    cover = host.call("entity.spawn", position=ORIGIN, hitboxes=[blocker], layers=1)["id"]
    host.step(3)
    assert known(viewer) == {viewer.entity, cover}
    host.call("entity.remove", id=cover)
    assert [hit["entity"] for hit in viewer.call("fire", weapon="rifle", direction=X)["hits"]] == [enemy]


def test_a_third_person_camera_sees_too(server, host):
    host.world(box([1, -50, -50], [2, 50, 1]), rules={"camera_reach": 4})
    viewer, enemy = add_player(server, host, ORIGIN), host.ball([40, 1, 0])
    host.step(3)
    assert enemy not in known(viewer)
    viewer.call("move", position=ORIGIN, camera=[-2, 2, 2])
    host.step(3)
    assert enemy in known(viewer)


def place_on(launched, tick):
    t = (tick - launched["tick"]) / 60 / launched["duration"]
    bulge = [b + a for b, a in zip(launched.get("bend", ORIGIN), [0, launched["arc"], 0])]
    return [a + (b - a) * t + 4 * t * (1 - t) * c for a, b, c in zip(launched["from"], launched["to"], bulge)]


def test_a_hidden_shooters_rocket_is_told_from_where_it_comes_into_view(server, host):
    rocket = {"kind": "projectile", "damage": 10, "range": 200, "cooldown": 1, "speed": 30, "gravity": 3}
    host.world(CORNER, box([15, -50, 20], [25, 50, 21]), rules={"weapons": {"rocket": rocket}})
    viewer, shooter = add_player(server, host, ORIGIN), add_player(server, host, [20, 0, -20])
    host.step(3)
    shooter.call("fire", weapon="rocket", direction=[0, 0, 1])
    latecomer = add_player(server, host, [0, 0, 0.01])
    host.step(36)
    assert viewer.take("launched") == []
    host.step(60)
    [whole], [struck] = host.take("launched"), host.take("hit")
    for player in viewer, latecomer:
        [rest], [hit] = player.take("launched"), player.take("hit")
        assert -0.02 <= rest["from"][2] <= 0.51
        for tick in rest["tick"], 60, struck["tick"]:
            assert place_on(rest, tick) == near(place_on(whole, tick))
        # Neither the weapon's range nor the hit's distance leads back to the shooter.
        assert rest["duration"] == near(whole["duration"])
        assert hit == {**hit, "point": struck["point"], "distance": near(math.dist(rest["from"], hit["point"]))}


def test_a_flight_that_was_told_is_ended_though_its_shooter_hides(server, host):
    host.world(CORNER)
    viewer, shooter = add_player(server, host, ORIGIN), host.ball([20, 1, 5])
    host.call("projectile.launch", from_=[20, 1, 5], to=[20, 1, 50], duration=1, shooter=shooter)
    host.move(shooter, 20, 1, -20)
    host.step(61)
    assert shooter not in known(viewer)
    assert [name for name, _ in heard(viewer) if name in ("launched", "expired")] == ["launched", "expired"]


def test_a_lock_on_a_hidden_enemy_is_not_told(server, host):
    host.world(CORNER)
    viewer, target = add_player(server, host, ORIGIN), host.ball([20, 1, -20], health=100)
    host.call("projectile.launch", from_=[0, 1, 5], target=target, duration=0.5, damage=5)
    host.step(40)
    assert viewer.take("launched", "hit", "expired") == []


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from numbers_in(item)
    elif isinstance(value, float):
        yield value


def test_nothing_sent_has_a_trace_of_a_fight_behind_a_wall(server, host):
    """All of the fight is at x from 700 to 800, and no other number that the viewer could hear is."""
    host.world(box([600, -500, -500], [601, 500, 500]), box([700, -1, -50], [800, 0, 50]), spawns=[[750, 0, 0]])
    viewer, dice = add_player(server, host, [590, 0, 0]), random.Random(1)
    fighters = [add_player(server, host, [745 + 3 * i, 0, i], team=i) for i in range(4)]
    heard(viewer)
    results = []
    for _ in range(25):
        for fighter in fighters:
            other = dice.choice([each for each in fighters if each is not fighter])
            here, there = (host.call("entity.get", id=each.entity)["position"] for each in (fighter, other))
            aim = {"direction": [there[0] - here[0] + 0.01, -0.5, there[2] - here[2]]}
            weapon = dice.choice(["rifle", "rocket", "missile"])
            fields = {"weapon": weapon, **({"target": other.entity} if weapon == "missile" else aim)}
            fighter.send([2, "fire", [{**fields, "position": [here[0] + dice.uniform(-1, 1), 0, here[2]]}]])
            fighter.call("ping")
        results += [viewer.call("visibility", radius=20), viewer.call("raycast", direction=X, all=True)]
        host.step(20)
    assert host.take("died") and host.take("splash")
    events = heard(viewer)
    assert {name for name, _ in events} <= {"snapshot", "appeared", "died", "respawned"}
    assert not [number for number in numbers_in([results, [fields for _, fields in events]]) if 700 <= number <= 800]
