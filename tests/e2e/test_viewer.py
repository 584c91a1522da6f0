"""The viewer, in real Chromium."""

import json

import pytest
from browser import Browser
from harness import SECRET, Server, add_player, box, eventually, mesh, sphere, token, wall

FLOOR = box([-20, -1, -20], [20, 0, 20], name="floor")
MARKUP = "<img src=x>"
# Counts the calls that draw, frame by frame.
COUNT_DRAWS = """
    const gl = WebGL2RenderingContext.prototype;
    let calls = 0;
    for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"]) {
        const draw = gl[name];
        gl[name] = function (...parameters) { calls++; return draw.apply(this, parameters); };
    }
    requestAnimationFrame(() => { calls = 0; requestAnimationFrame(() => arguments[0](calls)); });
"""


@pytest.fixture
def page():
    with Browser() as browser:
        yield browser


def test_watch_play_kill_a_bot_and_explain_the_shot(page, server, host, tmp_path):
    # The player starts by facing the middle, and cannot miss so wide a bot.
    host.world(FLOOR, spawns=[[0, 0, -12]], world="duel", clock="realtime", history=10, rules={"max_rewind": 10})
    bot = host.call("entity.spawn", name=MARKUP, position=[0, 0, 0], health=10000,
                    hitboxes=[sphere([0, 1.6, 0], 4, name="hull")])["id"]
    page.open(server, "world=duel")
    page.wait_for("#entities", f"{MARKUP} 10000")
    page.wait_for("#load", "Tick time")

    page.click("#mode label", "Play")
    page.wait_for("#weapons", "1rifle 2rocket 3missile")
    me = next(entity["id"] for entity in host.call("entity.list")["entities"] if entity["id"] != bot)
    page.key("KeyS", "keyDown")
    eventually(lambda: host.call("entity.get", id=me)["position"][2] < -12.1)
    page.key("KeyS", "keyUp")
    host.call("entity.update", id=me, position=[0, 0, -12], teleport=True)

    def fire(slot):
        """Returns the explanation, once the shot has hit."""
        before = len(host.call("shot.list")["shots"])
        page.key(f"Digit{slot}")
        page.key("KeyF")
        hits = eventually(lambda: [s for s in host.call("shot.list", after=before)["shots"] if s["verdict"] == "hit"])
        return host.call("shot.explain", shot=hits[0]["shot"])

    page.click_scene()
    eventually(lambda: page.run("return Boolean(document.pointerLockElement)"))
    page.click_scene()
    eventually(lambda: host.call("shot.list")["shots"])
    page.run("document.exitPointerLock()")

    page.click("#rewind")
    rocket, missile = fire(2), fire(3)
    assert (rocket["weapon"], missile["weapon"]) == ("rocket", "missile") and "asked" not in rocket
    page.click("#rewind")
    page.slide("#latency", 400)
    eventually(lambda: (shot := fire(1))["tick"] - shot["at"][0] >= 0.4 * 60)
    host.call("entity.update", id=bot, health=25)
    fire(1)
    page.wait_for("#entities", f"{MARKUP} 0")

    page.click("#shots button", "rifle")
    page.wait_for("#verdict", f"Hit {MARKUP}")
    page.wait_for("#facts", "Shooter You, rifle Damage 25 Judged at tick")

    # As Windows would save it.
    (tmp_path / "shot.json").write_text(json.dumps({**rocket, "level": {"colliders": [FLOOR, FLOOR]}}), "utf-16")
    (tmp_path / "other.json").write_text("[1, 2]")
    page.driver.find_element("id", "shot-file").send_keys(str(tmp_path / "shot.json"))
    page.wait_for("#facts", "You, rocket")
    page.wait_for("#level-size", "2 colliders")
    page.driver.find_element("id", "shot-file").send_keys(str(tmp_path / "other.json"))
    page.wait_for("#level-size", "1 collider")
    assert page.text("#explanation") == ""
    assert page.run("return document.querySelectorAll('img').length") == 1
    assert page.errors() == []


def test_try_a_ray_see_fog_scrub_and_send_a_bot(page, server, host):
    clutter = [box([x, 0, -19], [x + 0.1, 1, -18.9], layers=layers) for x in range(-19, 19) for layers in (13, 12)]
    clutter += [mesh([[x, 0, -18], [x, 1, -18], [x, 0, -17]], [0, 1, 2]) for x in range(-19, 19)]
    host.world(FLOOR, wall(-20, 10, 20, 11, name=MARKUP), *clutter, spawns=[[0, 0, -10]], world=MARKUP)
    host.world_name = MARKUP
    page.open(server)
    page.wait_for("#level-size", "29 colliders")
    page.wait_for("#worlds", MARKUP)
    page.run("worlds.value = arguments[0]; worlds.onchange()", MARKUP)
    page.wait_for("#level-size", "116 colliders")
    page.next_frame()
    assert 0 < page.driver.execute_async_script(COUNT_DRAWS) <= 9

    player = add_player(server, host, [5, 0, 0])
    bot = host.ball([0, 1, 0], name="bot")
    host.ball([0, 1, 17], name="lurker")
    host.step(60)
    page.click("#entities button", f"#{player.entity}")
    page.wait_for("#sight", "Fog hides lurker from")
    page.click("#entities button", f"#{player.entity}")

    page.click("#camera label", "From above")
    page.click("#mode label", "Try")
    page.next_frame()
    page.click_scene(down=-35)
    page.wait_for("#probe", "Hit floor")
    page.click_scene()
    page.wait_for("#probe", "Hit bot, hitbox 0")

    host.move(bot, -8, 1, 0)
    host.step(10)
    page.wait_for("#moment", "Tick 70")
    page.click_scene()
    page.wait_for("#probe", "Hit floor")
    page.slide("#scrub", 55)
    page.wait_for("#moment", "Tick 55")
    page.click_scene()
    page.wait_for("#probe", "Hit bot")
    page.click("#pause")

    page.click("#tool label", "Send a bot")
    page.click("#entities button", "bot")
    page.next_frame()
    page.click_scene()
    eventually(lambda: "steering" in host.call("entity.get", id=bot))
    host.step(600)
    x, _, z = host.call("entity.get", id=bot)["position"]
    assert abs(x) < 0.5 and abs(z) < 0.5
    assert page.errors() == []


def test_it_takes_a_token_and_comes_back_after_a_restart(page, tmp_path):
    (tmp_path / "secret").write_text(SECRET)
    with Server("--secret-file", tmp_path / "secret") as server:
        page.open(server, "token=stale")
        page.wait_for("#token-reason", "The last was refused")
        assert "stale" not in page.driver.current_url
        page.run("token.value = arguments[0]", token(role="spectator"))
        page.click("dialog button")
        page.wait_for("#status", "Connected as spectator")
        assert page.text("#add-bots") == ""
        page.click("#mode label", "Play")
        page.wait_for("#token-reason", "Playing takes a player's")
        page.run("token.value = arguments[0]", token(sub="alice"))
        page.click("dialog button")
        page.wait_for("#status", "Connected as player")
    page.wait_for("#status", "Reconnecting")
    with Server("--http-port", server.ports["http"]):
        page.wait_for("#status", "Connected as player")
        page.click("#add-bots")
        page.wait_for("#entities", "Dune")
