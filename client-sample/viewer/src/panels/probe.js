// A ray to try things with: what it hit, and the grid cells that it walked.
import { element, setFacts } from "../dom.js";
import { UNMOVED, UP, vector } from "../geometry.js";
import { COLOR } from "../palette.js";
import { ink } from "../scene/pen.js";
import { describeHit, describeVector } from "../words.js";

/** @import { Client, Fields, Hit } from "hitd-client" */
/** @import { Vector3 } from "three" */
/** @import { Entity, World } from "../world.js" */

const RANGE = 1000;

export class Probe {
  #origin = vector();
  /** @type {{origin: Vector3, end: Vector3, hit: Hit | null, cells: Fields[]} | null} */
  #cast = null;

  /**
   * @param {World} world
   * @param {Vector3} ground
   */
  standOn(world, ground) {
    this.#origin = ground.clone().addScaledVector(UP, world.rules.player.eye_height);
    this.#cast = null;
    setFacts(element("probe"), {});
  }

  /**
   * @param {Client} client
   * @param {World} world
   * @param {Entity | undefined} looker whose eye it starts from, if not from its own place
   * @param {Vector3} target
   * @param {import("./timeline.js").Moment} moment
   */
  async cast(client, world, looker, target, { filter, isForgotten }) {
    const origin = looker ? world.eyeOf(looker) : this.#origin;
    const way = target.clone().sub(origin).normalize();
    const ray = { origin: origin.toArray(), direction: way.toArray() };
    const hit = await client.raycast(ray.origin, ray.direction, { ignore: looker && [looker.id], ...filter });
    const max_distance = hit?.distance ?? RANGE;
    /** @type {Fields[]} */
    const cells = (await client.call("raycast.cells", { ...ray, max_distance })).cells;
    this.#cast = { origin, end: origin.clone().addScaledVector(way, max_distance), hit, cells };
    setFacts(element("probe"), {
      Hit: hit ? describeHit(hit) : "nothing",
      Distance: hit ? `${hit.distance.toFixed(3)} m` : undefined,
      Point: hit ? describeVector(hit.point) : undefined,
      Normal: hit ? describeVector(hit.normal) : undefined,
      Cells: `${cells.length} walked, ${cells.filter(({ occupied }) => occupied).length} in use`,
      Note: isForgotten && "The server no longer keeps this moment, so only the level was tested.",
    });
  }

  /**
   * @param {import("../scene/pen.js").Pen} pen
   * @param {boolean} hasLooker
   */
  draw(pen, hasLooker) {
    if (!hasLooker) {
      pen.solid.capsule(this.#origin, this.#origin, 0.2, ink(COLOR.accent));
      pen.label(this.#origin, "Ray's start", { color: COLOR.accent, lift: 12 });
    }
    if (!this.#cast) return;
    const { origin, end, hit, cells } = this.#cast;
    for (const cell of cells) {
      pen.thin.box(cell, ink(COLOR.cell, cell.occupied ? 0.7 : 0.2));
      if (cell.occupied) pen.shell.put({ shape: "box", ...cell }, UNMOVED, ink(COLOR.cell, 0.12));
    }
    pen.xRay.line(origin, end, ink(COLOR.accent));
    if (!hit) return;
    pen.solid.capsule(end, end, 0.1, ink(COLOR.text));
    pen.xRay.arrow(end, vector(hit.normal), ink(COLOR.good));
    pen.label(end, `${describeHit(hit)} · ${hit.distance.toFixed(2)} m`, { lift: -22 });
  }
}
