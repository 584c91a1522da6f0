// A minimal player: it stands where it spawns, and shoots at the nearest entity that it is shown until that dies.
//     node player.js [ws://127.0.0.1:7780/ws] [TOKEN]
import { setTimeout as sleep } from "node:timers/promises";
import { connect, HitdError } from "hitd-client";

const [url = "ws://127.0.0.1:7780/ws", token] = process.argv.slice(2);
const client = await connect(url, { name: "minimal", token });

let feet = [0, 0, 0];
client.on("correction", ({ position }) => (feet = position)); // the server says where we start, too
const { entity: me, rules } = await client.join();

let playing = true;
client.closed.then(() => (playing = false));
client.on("died", ({ entity, shooter }) => {
  if (shooter !== me) return;
  console.log(`killed ${entity}`);
  playing = false;
});

while (playing) {
  // A game would draw these poses. The shot is judged against them, however late it arrives.
  const others = client.draw()?.poses.filter(({ id }) => id !== me) ?? [];
  const ways = others.map(({ position }) => position.map((value, axis) => value - feet[axis]));
  const [toHead] = ways.sort((a, b) => Math.hypot(...a) - Math.hypot(...b)); // as from our feet to theirs
  client.move(feet);
  try {
    const { hits = [] } = toHead ? await client.fire("rifle", { position: feet, direction: toHead }) : {};
    for (const hit of hits) console.log(`hit ${hit.hitbox_name ?? hit.name} at ${hit.distance.toFixed(1)} m`);
  } catch (error) {
    if (!(error instanceof HitdError && error.code === 409)) throw error; // dead, or too soon
  }
  await sleep(rules.weapons.rifle.cooldown * 1000);
}
client.close();
