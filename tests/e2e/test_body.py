"""A player's body and its weight: cheats gain nothing, and honest players are never corrected."""

import math

import pytest
from harness import FLOOR, add_player, box, capsule, feet, mesh, near, sphere, walk, wall

pytestmark = pytest.mark.also_local
ORIGIN = [0, 0, 0]
DOOR = [box([-0.6, 0, -0.05], [0.6, 2.2, 0.05])]
DOORWAY = [wall(-9, -0.1, -0.6, 0.1), wall(0.6, -0.1, 9, 0.1)]
PLATFORM = [box([-1.5, -0.2, -1.5], [1.5, 0, 1.5])]
CAB = PLATFORM + [box([-1.5, 2.3, -1.5], [1.5, 2.5, 1.5]), box([-1.7, 0, -1.5], [-1.5, 2.3, 1.5])]
PRONE = {"eye_height": 0.3, "hitboxes": [sphere([0, 0.2, 0], 0.2)]}


def along_x(count, stride=0.2, start=0):
    return [[start + stride * n, 0, 0] for n in range(1, count + 1)]


def hover(height, seconds=5, x=0):
    return [[x, min(0.15 * n, height), 0] for n in range(1, 30 * seconds)]


def arc(velocity, gravity, start=ORIGIN):
    """Thirty places a second, until it is back at the height of 0."""
    times = (n / 30 for n in range(1, 999))
    places = [
        [s + v * t - (axis == 1) * gravity * t * t / 2 for axis, (s, v) in enumerate(zip(start, velocity))]
        for t in times
    ]
    flight = [place for place in places if place[1] > 0]
    return flight + [[flight[-1][0], 0, flight[-1][2]]]


@pytest.mark.parametrize(
    "obstacles, passes",
    [
        ([box([2, 0, -9], [2.2, 1.4, 9])], False),
        ([box([2, 1.65, -9], [2.2, 3, 9])], False),
        ([box([2, 1.71, -9], [2.2, 3, 9])], True),
        ([wall(2, -9, 2.2, -0.18), wall(2, 0.18, 2.2, 9)], False),
        ([wall(2, -9, 2.2, -0.21), wall(2, 0.21, 2.2, 9)], True),
    ],
    ids=["gate", "low lintel", "lintel", "crack", "gap"],
)
def test_the_body_must_fit(server, host, obstacles, passes):
    host.world(FLOOR, *obstacles)
    player = add_player(server, host, ORIGIN)
    walk(host, player, along_x(20))
    assert (feet(host, player)[0] > 2) == passes


def test_the_feet_sink_a_quarter_of_a_metre_at_most(server, host):
    host.world(FLOOR)
    player = add_player(server, host, ORIGIN)
    walk(host, player, [[0, -0.005 * n, 0] for n in range(1, 99)])
    assert feet(host, player)[1] == near(-0.25)


def test_a_prone_player_crawls_up_a_ramp_and_through_a_pipe(server, host):
    ramp = mesh([[1, 0, -2], [1, 0, 2], [4, 1.5, 2], [4, 1.5, -2]], [0, 1, 2, 0, 2, 3])
    host.world(FLOOR, ramp, box([-4, 0.42, -2], [-1, 2, 2]), rules={"player": {"stances": {"prone": PRONE}}})
    player = add_player(server, host, ORIGIN)
    pipe, up = along_x(20, -0.1), [[x, max(x - 1, 0) / 2, 0] for x, _, _ in along_x(35, 0.1)]
    assert walk(host, player, [ORIGIN] + pipe + pipe[::-1] + up, stance="prone") == []


def test_one_who_hovers_is_brought_down_and_the_host_hears(server, host):
    host.world(FLOOR)
    player = add_player(server, host, ORIGIN)
    for seq, place in enumerate(hover(4)):
        host.step(2)
        player.call("move", position=place, seq=seq, epoch=2)
    (correction,), (corrected,) = player.take("correction"), host.take("corrected")
    assert (correction["reason"], correction["position"]) == ("gravity", near(ORIGIN)) and 60 < correction["seq"] < 75
    assert (corrected["entity"], corrected["reason"], corrected["claimed"]) == (player.entity, "gravity", [0, 4, 0])


def test_silence_holds_nobody_up(server, host):
    host.world(FLOOR)
    player = add_player(server, host, ORIGIN)
    assert walk(host, player, hover(3, 1)) == []
    assert feet(host, player, at=host.step(180)) == near(ORIGIN)


def test_one_whose_platform_is_gone_falls(server, host):
    host.world(FLOOR)
    platform = host.call("entity.spawn", position=[0, 9, 0], layers=8, hitboxes=PLATFORM)["id"]
    player = add_player(server, host, [0, 9, 0])
    assert feet(host, player, at=host.step(600))[1] == 9
    host.call("entity.remove", id=platform)
    assert feet(host, player, at=host.step(300)) == near(ORIGIN)


def test_a_wall_of_stacked_blocks_is_no_footing_and_a_ledge_is(server, host):
    blocks = [box([0.3, y, -2], [2, y + 1, 2]) for y in range(20)]
    host.world(FLOOR, *blocks, box([9.3, 3.9, -2], [11, 4, 2]))
    assert "gravity" in walk(host, add_player(server, host, ORIGIN), hover(4))
    assert walk(host, add_player(server, host, [9, 0, 0]), hover(4, x=9)) == []


def test_one_may_stand_on_another_and_two_cannot_climb_each_other(server, host):
    host.world(FLOOR)
    low, high = add_player(server, host, ORIGIN), add_player(server, host, [0, 1.8, 0])
    assert walk(host, high, [[0, 1.8, 0]] * 200) == []
    for turn in range(1, 40):
        walk(host, (high, low)[turn % 2], [[0, 1.8 * (turn + 1), 0]], 24)
    assert max(feet(host, low)[1], feet(host, high)[1]) < 8


def test_a_player_lends_no_speed_to_one_who_jumps_off_it(server, host):
    host.world(FLOOR)
    low, high = add_player(server, host, ORIGIN), add_player(server, host, [0, 1.8, 0])
    assert walk(host, high, [[0, 1.8, 0]] * 3) == []
    for place in arc([15, 9, 0], 10, [0, 1.8, 0])[:45]:
        host.step(2)
        low.call("move", position=[place[0] / 2, 0, 0])
        high.call("move", position=place)
    assert "speed" in [correction["reason"] for correction in high.take("correction")]


@pytest.mark.parametrize("level", [[], [wall(-1, -1, 1, 1)]], ids=["empty", "inside a wall"])
def test_a_level_with_no_floor_has_footing_where_the_player_was_placed(server, host, level):
    host.world(*level)
    player = add_player(server, host, [0.5, 0, 0])
    assert walk(host, player, along_x(200, start=0.5)) == []
    assert "gravity" in walk(host, player, hover(4, x=40.5))


def test_gravity_can_be_lifted_and_brought_back(server, host):
    host.world(FLOOR)
    player = add_player(server, host, ORIGIN)
    host.call("player.update", id=player.entity, gravity=0)
    assert walk(host, player, hover(30, 9)) == [] and player.take("updated")[0]["gravity"] == 0
    host.call("player.update", id=player.entity, gravity=20)
    assert walk(host, player, [[0, 30, 0]] * 7 + arc(ORIGIN, 20, [0, 30, 0])) == []
    assert "gravity" in walk(host, player, hover(2))


@pytest.mark.parametrize("lost", [0, 3])
def test_stairs_and_hops_are_honest_though_moves_are_lost(server, host, lost):
    host.world(FLOOR, *[box([1 + 0.28 * n, 0, -2], [8, 0.18 * (n + 1), 2]) for n in range(10)])
    player = add_player(server, host, ORIGIN)
    places = [[x, 0.18 * min(10, max(0, math.floor((x - 0.7) / 0.28) + 1)), 0] for x, _, _ in along_x(50, 0.15)]
    for _ in range(6):
        places += arc([3, 10, 0], 9.8, places[-1])
    assert walk(host, player, places[lost :: lost + 1], 2 * (lost + 1)) == []


def test_a_ladder_is_footing(server, host):
    host.world(FLOOR, box([0.4, 0, -0.5], [0.5, 30, 0.5], layers=16), rules={"player": {"climbable": 16}})
    assert walk(host, add_player(server, host, ORIGIN), hover(25, 9)) == []


def test_a_push_pays_for_its_own_direction_until_the_player_lands(server, host):
    host.world(FLOOR)
    honest, cheat = add_player(server, host, ORIGIN), add_player(server, host, [0, 0, 9])
    host.call("player.push", id=honest.entity, velocity=[15, 18, 0])
    assert honest.take("pushed")[0]["velocity"] == [15, 18, 0]
    flight = arc([15, 18, 0], 20)
    assert walk(host, honest, flight) == []
    assert "speed" in walk(host, honest, along_x(30, 0.5, flight[-1][0]))
    host.call("player.push", id=cheat.entity, velocity=[15, 18, 0])
    assert "speed" in walk(host, cheat, arc([-15, 18, 0], 20, [0, 0, 9]))


def test_a_push_on_the_ground_lasts_three_seconds(server, host):
    host.world()
    player = add_player(server, host, ORIGIN)
    host.call("player.push", id=player.entity, velocity=[10, 0, 0])
    assert walk(host, player, along_x(90, 0.6)) == [] and "speed" in walk(host, player, along_x(20, 0.6, 54))


@pytest.mark.parametrize("gravity", [9.8, 0])
@pytest.mark.parametrize("waited, reasons", [(180, []), (240, ["speed"])])
def test_a_push_cannot_be_saved_by_staying_silent(server, host, gravity, waited, reasons):
    host.world(FLOOR, rules={"player": {"gravity": gravity}})
    player = add_player(server, host, ORIGIN)
    host.call("player.push", id=player.entity, velocity=[30, 0, 0])
    host.step(waited)
    assert walk(host, player, [[15, 0, 0]]) == reasons


def test_a_push_upward_cannot_be_saved_for_a_later_jump(server, host):
    host.world(FLOOR)
    player = add_player(server, host, ORIGIN)
    host.call("player.push", id=player.entity, velocity=[0, 20, 0])
    host.step(240)
    assert "gravity" in walk(host, player, [[0, 0.3 * n, 0] for n in range(1, 31)])


def test_a_push_ends_with_a_life(server, host):
    host.world(FLOOR)
    player = add_player(server, host, ORIGIN)
    host.call("player.push", id=player.entity, velocity=[30, 0, 0])
    host.call("player.respawn", id=player.entity, position=ORIGIN)
    player.take("correction")
    host.step(30)
    assert walk(host, player, [[15, 0, 0]]) == ["speed"]


def test_a_rocket_jump_is_honest(server, host):
    rocket = {"kind": "projectile", "damage": 0, "knockback": 12, "splash": {"radius": 4, "damage": 1}}
    host.world(FLOOR, rules={"weapons": {"rocket": rocket, "gun": {"damage": 0, "knockback": 3, "pellets": 2}}})
    player, other = add_player(server, host, ORIGIN), add_player(server, host, [9, 0, 0])
    player.call("fire", weapon="gun", direction=[1, 0, 0])
    assert [event["velocity"] for event in other.take("pushed")] == [near([1.5, 0, 0])] * 2
    player.call("fire", weapon="rocket", direction=[0, -1, 0])
    host.step(5)
    assert [event["velocity"] for event in player.take("pushed")] == [near([0, 12, 0], 0.01)]
    assert walk(host, player, arc([0, 21.9, 0], 9.8)) == []


def test_one_on_whom_a_door_shuts_can_step_out_but_not_through(server, host):
    host.world(FLOOR, *DOORWAY)
    host.call("entity.spawn", position=ORIGIN, layers=13, hitboxes=DOOR)
    player = add_player(server, host, [0, 0, 0.1])
    host.step(60)
    assert walk(host, player, [[0, 0, 0.09], [0, 0, -0.5]]) == ["wall"] * 2
    assert walk(host, player, [[0, 0, 0.1 + 0.15 * n] for n in range(1, 11)]) == []


def test_a_door_is_met_where_it_was_drawn_and_at_never_goes_back(server, host):
    host.world(FLOOR, *DOORWAY)
    door = host.call("entity.spawn", position=[3, 0, 0], layers=13, hitboxes=DOOR)["id"]
    untimed, honest, fickle, late = (add_player(server, host, [0, 0, -0.5]) for _ in range(4))
    was_open = host.step(30)
    host.move(door, 0, 0, 0)
    assert walk(host, untimed, [[0, 0, 0.5]]) == walk(host, honest, [[0, 0, 0.5]], at=was_open) == []
    assert walk(host, fickle, [[0, 0, -0.5]], at=was_open + 2) == []
    assert (
        walk(host, fickle, [[0, 0, 0.5]], at=was_open) == walk(host, late, [[0, 0, 0.5]], 30, at=was_open) == ["wall"]
    )


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("velocity", [[0, -3, 0], [0, 3, 0], [25, 0, 0]], ids=["down", "up", "train"])
def test_a_rider_stands_and_jumps_in_the_cab_that_it_drew(server, host, velocity, timed):
    host.world(box([-500, -3, -60], [500, 0, 60]))

    def place(tick, hop=0):
        return [start + speed * max(tick, 0) / 60 for start, speed in zip([0, 20 + hop, 0], velocity)]

    cab = host.call("entity.spawn", position=place(0), layers=13, hitboxes=CAB)["id"]
    rider = add_player(server, host, place(0))
    start = host.step(30)
    for tick in range(1, 301):
        host.move(cab, *place(tick))
        host.step()
        if tick % 2 == 0:
            hop = max(0.5 * math.sin(tick / 10), 0)
            rider.call("move", position=place(tick - 12, hop), at=start + tick - 12 if timed else None)
    assert rider.take("correction") == []


def test_a_platform_carries_nobody_through_a_wall(server, host):
    host.world(FLOOR, box([3, 5, -9], [3.1, 9, 9]))
    platform = host.call("entity.spawn", position=[0, 4, 0], layers=8, hitboxes=PLATFORM)["id"]
    rider = add_player(server, host, [0, 4, 0])
    for x in range(1, 7):
        host.move(platform, x, 4, 0)
        rider.call("move", position=[x, 4, 0], at=host.step(2))
    assert feet(host, rider)[0] < 3


def round_the_corner(distance):
    """The path of a body 0.3 m in radius that hugs the corner at the origin, by distance from its middle."""
    quarter = 0.3 * math.pi / 2
    angle = min(max(distance / 0.3 + math.pi / 4, 0), math.pi / 2)
    before, after = min(distance + quarter / 2, 0), max(distance - quarter / 2, 0)
    return [0.3 * math.cos(angle) - after, 0, 0.3 * math.sin(angle) + before]


@pytest.mark.parametrize("lost", [0, 2, 6])
def test_lost_moves_at_a_corner_are_no_wall_clip(server, host, lost):
    host.world(wall(-20, -20, 0, 0))
    ticks = 2 * (lost + 1)
    for phase in range(8):
        places = [round_the_corner((n + phase / 8) * 7.5 * ticks / 60) for n in range(-3, 3)]
        assert walk(host, add_player(server, host, places[0]), places[1:], ticks) == []


def test_repeated_moves_lead_round_what_no_search_would(server, host):
    host.world(wall(0.3, -1.3, 0.35, 9))
    route = [{"position": place, "seq": 2 + n} for n, place in enumerate([[0, 0, -1.55], [0.65, 0, -1.55]])]
    for recent, reasons in [([], ["wall"]), (route, [])]:
        player = add_player(server, host, ORIGIN)
        player.call("move", position=ORIGIN, seq=1)
        assert walk(host, player, [[0.65, 0, 0]], seq=4, recent=recent) == reasons
    assert player.refusal("move", position=ORIGIN, seq=9, recent=[{**route[0], "stance": "x"}]) == (
        404,
        "recent[0].stance",
    )


def test_a_bot_walks_up_stairs_down_a_drop_and_round_a_crate(host):
    stairs = [box([3 + 0.28 * n, 0, -60], [9, 0.18 * (n + 1), 60]) for n in range(8)]
    host.world(FLOOR, *stairs, box([16, 0, -1], [17, 0.7, 1]))
    bot = host.call("entity.spawn", position=ORIGIN, hitboxes=[capsule([0, 0.3, 0], [0, 1.4, 0], 0.3)])["id"]
    for x, y in [(7.5, 1.44), (14, 0), (20, 0)]:
        host.call("entity.steer", id=bot, behavior="arrive", target=[x, 0, 0], walk=True)
        host.step(420)
        assert host.call("entity.get", id=bot)["position"] == near([x, y, 0], 0.05)


@pytest.mark.parametrize("walks", [False, True])
def test_a_crowd_gets_past_its_waypoints(host, walks):
    host.world(FLOOR)
    body = [capsule([0, 0.4, 0], [0, 1.4, 0], 0.4)]
    for n in range(40):
        bot = host.call("entity.spawn", position=[n % 8 - 12, 0, n // 8 - 2], hitboxes=body)["id"]
        host.call(
            "entity.steer",
            id=bot,
            behavior="arrive",
            waypoints=[[5, 0, 0], [20, 0, 0]],
            target=[40, 0, 0],
            mask=10,
            walk=walks,
        )
    host.step(900)
    assert [bot["steering"]["waypoint"] for bot in host.call("entity.list")["entities"]] == [2] * 40
