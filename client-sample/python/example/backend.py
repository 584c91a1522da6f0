"""A backend: it makes a match, gives out tokens, runs bots and keeps score.

    hitd --secret-file secret
    python backend.py secret alice bob
"""

import argparse
import asyncio
import math
import time
from collections import Counter
from pathlib import Path

import hitd
import jwt

WORLD = "match"
BOTS = ["Ada", "Bix", "Cog", "Dot"]
BODY = [{"shape": "sphere", "center": [0, 1, 0], "radius": 0.5}]
PILLAR = {"shape": "box", "center": [0, 1.5, 0], "size": [2, 3, 2]}
SPAWNS = [[8 * math.cos(turn), 0, 8 * math.sin(turn)] for turn in range(6)]
RULES = {"weapons": {"missile": {"kind": "locked", "damage": 50, "range": 30, "cooldown": 0.4, "speed": 40}}}


def make_token(secret: str, account: str, role: hitd.Role) -> str:
    claims = {"sub": account, "role": role, "world": WORLD, "exp": int(time.time()) + 600}
    return jwt.encode(claims, secret, algorithm="HS256")


async def run_bot(host: hitd.aio.Client, bot: int) -> None:
    await host.call("entity.steer", id=bot, behavior="wander", max_speed=2)
    while True:
        await asyncio.sleep(0.5)
        me = await host.call("entity.get", id=bot)
        if me["health"] == 0:
            await host.call("entity.update", id=bot, health=100, position=SPAWNS[bot], teleport=True)
            continue
        for other in (await host.call("overlap", center=me["position"], radius=30, mask=2, ignore=[bot]))["entities"]:
            try:
                await host.call("entity.fire", id=bot, weapon="missile", target=other)
                break
            except hitd.HitdError as error:
                if error.code != 409:  # the target is out of sight, or the bot has just died
                    raise


async def run_match(port: int, secret: str, players: list[str], goal: int) -> None:
    names = dict(enumerate(BOTS, 1))
    score: Counter[str] = Counter()
    won = asyncio.Event()

    def count_kill(death: hitd.Fields) -> None:
        if "shooter" in death and not won.is_set():
            killer = names[death["shooter"]]
            score[killer] += 1
            print(f"{killer} killed {names[death['entity']]}")
            if score[killer] == goal:
                won.set()

    async with await hitd.aio.connect("127.0.0.1", port, token=make_token(secret, "backend", "host")) as host:
        host.on("joined", lambda player: names.update({player["entity"]: player["sub"]}))
        host.on("died", count_kill)
        await host.call("world.create", world=WORLD, level={"colliders": [PILLAR], "spawns": SPAWNS}, rules=RULES)
        for player in players:
            print(f"token for {player}: {make_token(secret, player, 'player')}", flush=True)
        for bot, name in enumerate(BOTS, 1):
            await host.spawn(SPAWNS[bot], BODY, id=bot, name=name, health=100)

        tasks = [asyncio.create_task(run_bot(host, bot)) for bot in range(1, len(BOTS) + 1)]
        done, running = await asyncio.wait([*tasks, asyncio.create_task(won.wait())], return_when="FIRST_COMPLETED")
        for task in running:
            task.cancel()
        await asyncio.gather(*done)  # raises what a bot raised
        await host.call("world.destroy", world=WORLD)
    print(f"{score.most_common(1)[0][0]} wins: {dict(score.most_common())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Runs one match on a hitd on this machine.")
    parser.add_argument("secret_file", type=Path, help="the one that hitd was given")
    parser.add_argument("players", nargs="*", help="accounts to make tokens for")
    parser.add_argument("--port", type=int, default=7777)
    parser.add_argument("--goal", type=int, default=5, help="kills that win")
    given = parser.parse_args()
    asyncio.run(run_match(given.port, given.secret_file.read_text().rstrip(), given.players, given.goal))
