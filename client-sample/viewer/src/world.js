// What the page knows of one world.
import { Effects } from "./effects.js";
import { centerOf, place, UP, vector } from "./geometry.js";

/** @import { Client, Fields, Joined, Pose } from "hitd-client" */
/** @typedef {Pose & Fields} Entity its pose, and all that is known of it */
/** @typedef {{tick: number, entities: Entity[]}} Frame one moment, to draw */

const TAPE_SECONDS = 30;
const MOST_TAPED_ROWS = 500_000;
const STILL_MS = 500; // with no snapshot for this long, the world's clock is stepped by hand
const UNKNOWN_HITBOXES = [{ shape: "sphere", radius: 0.4 }];

export class World {
  static EVENTS = ["snapshot", "joined", "left", "appeared", "changed", "vanished", ...Effects.EVENTS];

  name = "";
  tickRate = 1;
  /** The latest that has been heard of. */
  tick = 0;
  /** @type {number | undefined} a player's own entity */
  me;
  /** @type {Fields} */
  rules = {};
  /** @type {Fields} */
  level = {};
  /** @type {Map<number, Fields>} by id, as `entity.list` has them; for a player, the little that events tell */
  entities = new Map();
  /** @type {Set<number>} */
  players = new Set();
  /** @type {Fields[]} the latest snapshots, oldest first */
  tape = [];
  /** False keeps the tape as it is, while someone looks through it. */
  isTaping = true;
  effects = new Effects(this);

  #tapedRows = 0;
  #snapshotAt = -Infinity;

  /** @param {Joined} joined */
  begin({ world, tick, tick_rate, rules, entity }) {
    Object.assign(this, { name: world, tick, tickRate: tick_rate, rules, me: entity });
  }

  /**
   * @param {string} event
   * @param {Fields} fields
   */
  hear(event, fields) {
    const id = fields.entity;
    if (event === "snapshot") this.#record(fields);
    else if (Effects.EVENTS.includes(event)) this.effects.hear(event, fields);
    else if (event === "left") [this.players, this.entities].forEach((known) => known.delete(id));
    else if (event === "vanished") this.#forget(id);
    else this.entities.set(id, { ...this.entities.get(id), ...fields, id });
    if (event === "joined") this.players.add(id);
  }

  /** @param {Client} client a host or spectator */
  async refresh(client) {
    const [{ entities }, { tick }] = await Promise.all([client.call("entity.list"), client.call("ping")]);
    this.entities = new Map(entities.map((/** @type {Fields} */ entity) => [entity.id, entity]));
    this.tick = Math.max(this.tick, Math.floor(tick));
  }

  /**
   * @param {Client} client
   * @returns {Frame}
   */
  now(client) {
    const view = client.draw();
    const isStill = client.role !== "player" && performance.now() - this.#snapshotAt > STILL_MS;
    if (view && !isStill) {
      const [a, b, fraction] = view.at;
      return { tick: a + (b - a) * fraction, entities: view.poses.map((pose) => this.describe(pose)) };
    }
    const living = [...this.entities.values()].filter(({ position, health }) => position && health !== 0);
    return { tick: this.tick, entities: /** @type {Entity[]} */ (living) };
  }

  /**
   * The latest snapshot up to that tick.
   * @param {number} tick
   * @returns {Frame}
   */
  taped(tick) {
    const snapshot = this.tape.findLast((taped) => taped.tick <= tick) ?? { tick, entities: [] };
    const entities = /** @type {number[][]} */ (snapshot.entities).map((row) => ({
      ...this.describe({ id: row[0], position: row.slice(1, 4), rotation: row.slice(4, 8) }),
      steering: undefined,
      health: undefined,
    }));
    return { tick: snapshot.tick, entities };
  }

  /**
   * @param {Pose} pose
   * @returns {Entity}
   */
  describe(pose) {
    const known = this.entities.get(pose.id);
    const hitboxes = this.players.has(pose.id) ? this.#stanceOf(known).hitboxes : UNKNOWN_HITBOXES;
    return { hitboxes, ...known, ...pose };
  }

  /** @param {Fields} entity */
  eyeOf(entity) {
    if (!this.players.has(entity.id)) return place(centerOf(entity.hitboxes[0]), /** @type {Entity} */ (entity));
    return vector(entity.position).addScaledVector(UP, this.#stanceOf(entity).eye_height);
  }

  /** @param {Fields} entity */
  healthShare({ health }) {
    return health === undefined ? undefined : Math.min(health / this.rules.player.health, 1);
  }

  /**
   * For a player, who has no `entity.list` to say what is gone for good.
   * @param {number} id
   */
  #forget(id) {
    if (this.me && !this.players.has(id)) this.entities.delete(id);
  }

  /** @param {Fields | undefined} player */
  #stanceOf(player) {
    return { ...this.rules.player, ...this.rules.player.stances?.[player?.stance] };
  }

  /** @param {Fields} snapshot */
  #record(snapshot) {
    this.#snapshotAt = performance.now();
    this.tick = Math.max(this.tick, snapshot.tick);
    if (!this.isTaping) return;
    this.tape.push(snapshot);
    this.#tapedRows += snapshot.entities.length;
    const oldest = snapshot.tick - TAPE_SECONDS * this.tickRate;
    while (this.tape[0].tick < oldest || this.#tapedRows > MOST_TAPED_ROWS) {
      this.#tapedRows -= this.tape.shift()?.entities.length;
    }
  }
}
