// The list of entities; and for the one that is picked, its visibility polygon and whom fog hides from it.
import { element, Rows, setText } from "../dom.js";
import { vector } from "../geometry.js";
import { COLOR, entityColor } from "../palette.js";
import { ink } from "../scene/pen.js";
import { nameOf } from "../words.js";

/** @import { Client } from "hitd-client" */
/** @import { Vector3 } from "three" */
/** @import { Entity, World } from "../world.js" */

const MOST_ROWS = 200;
const SIGHT_RADIUS = 100;

export class Roster {
  /** @type {number | undefined} */
  picked;
  /** @type {Set<number>} */
  hidden = new Set();

  /** @type {{outline: Vector3[], corners: Float32Array} | null} */
  #sight = null;
  #rows = new Rows(element("entities"), (id) => this.pick(id === this.picked ? undefined : id));

  /** @param {number | undefined} id */
  pick(id) {
    this.picked = id;
    this.#forgetSight();
  }

  /**
   * @param {Client} client
   * @param {World} world
   * @param {Entity | undefined} looker the one picked, as it is drawn
   * @param {import("./timeline.js").Moment} moment
   */
  async poll(client, world, looker, { isLive, filter }) {
    if (!looker) return this.#forgetSight();
    const eye = world.eyeOf(looker);
    const [{ polygon, triangles }, { hidden }] = await Promise.all([
      client.call("visibility", {
        origin: eye.toArray(),
        radius: SIGHT_RADIUS,
        triangles: true,
        ignore: [looker.id],
        ...filter,
      }),
      isLive && world.players.has(looker.id) ? client.call("player.fog", { id: looker.id }) : { hidden: [] },
    ]);
    if (looker.id !== this.picked) return;
    // It is cut at the eye, but reads best as light on the floor.
    const height = looker.position[1] + 0.02;
    const points = [[eye.x, eye.z], ...polygon].map(([x, z]) => [x, height, z]);
    const corners = Float32Array.from(triangles.flatMap((/** @type {number} */ index) => points[index]));
    this.#sight = { outline: points.slice(1).map((point) => vector(point)), corners };
    this.hidden = new Set(hidden);
  }

  /** @param {import("../scene/pen.js").Pen} pen */
  draw(pen) {
    if (!this.#sight) return;
    const { outline, corners } = this.#sight;
    pen.area(corners, ink(COLOR.light, 0.04));
    const color = ink(COLOR.accent, 0.2);
    outline.forEach((point, i) => pen.thin.line(point, outline[(i + 1) % outline.length], color));
  }

  /** @param {World | null} world */
  show(world) {
    const entities = [...(world?.entities.values() ?? [])];
    const rows = entities.slice(0, MOST_ROWS).map((entity) => ({
      key: entity.id,
      name: nameOf(entity),
      note: entity.health === undefined ? "" : String(Math.ceil(entity.health)),
      color: entityColor(entity),
      share: world?.healthShare(entity),
      faint: entity.health === 0 || this.hidden.has(entity.id),
    }));
    this.#rows.show(rows, this.picked);

    const picked = entities.find(({ id }) => id === this.picked);
    const fogged = entities.filter(({ id }) => this.hidden.has(id)).map(nameOf);
    const whom = fogged.length > 4 ? `${fogged.length} entities` : fogged.join(", ") || "nobody";
    const rest = entities.length > MOST_ROWS ? `And ${entities.length - MOST_ROWS} more.` : "";
    const hasFog = picked && this.#sight && world?.players.has(picked.id);
    setText(element("sight"), hasFog ? `Fog hides ${whom} from ${nameOf(picked)}.` : rest);
  }

  #forgetSight() {
    this.#sight = null;
    this.hidden = new Set();
  }
}
