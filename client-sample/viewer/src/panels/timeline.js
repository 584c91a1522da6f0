// Pausing, and scrubbing through the past.
import { element, input, setText } from "../dom.js";
import { ignoreRefusal } from "../session.js";

/** @import { Client, Fields } from "hitd-client" */
/** @import { Frame, World } from "../world.js" */
/**
 * @typedef {object} Moment how to ask the server about what is on the screen
 * @property {boolean} isLive
 * @property {Fields} filter fields for a query
 * @property {boolean} [isForgotten] the server's history no longer has it, so the filter leaves only the level
 */

const MOST_ASKED = 256; // entities whose past is asked of the server; a larger crowd comes from the tape

export class Timeline {
  /** @type {Frame | null} */
  #paused = null;
  /** @type {number | undefined} a tick that the slider has been moved to, of which the server has not been asked */
  #unasked;
  /** @type {World | null} */
  #world = null;
  /** @type {Frame | null} */
  #live = null;
  #slider = input("scrub");

  constructor() {
    element("pause").onclick = () => (this.#paused ? this.resume() : this.#pause());
    this.#slider.oninput = () => {
      const tick = this.#slider.valueAsNumber;
      if (!this.#paused) this.#pause();
      this.#paused = this.#world?.taped(tick) ?? null;
      this.#unasked = tick;
    };
  }

  resume() {
    this.#paused = null;
    this.#unasked = undefined;
    if (this.#world) this.#world.isTaping = true;
  }

  /**
   * What to draw.
   * @param {Client} client
   * @param {World} world
   */
  frame(client, world) {
    if (world !== this.#world) this.resume();
    this.#world = world;
    this.#live = world.now(client);
    const frame = this.#paused ?? this.#live;
    if (!this.#paused) {
      const oldest = Math.min(world.tape[0]?.tick ?? Infinity, Math.max(world.tick - world.tickRate, 0));
      Object.assign(this.#slider, { min: Math.floor(oldest), max: world.tick, value: world.tick });
    }
    const ago = ((world.tick - frame.tick) / world.tickRate).toFixed(1);
    setText(element("pause"), this.#paused ? "Go live" : "Pause");
    setText(element("moment"), `Tick ${Math.floor(frame.tick)} · ${this.#paused ? `${ago} s ago` : "live"}`);
    return frame;
  }

  /**
   * While the server still has the tick that was scrubbed to, its own poses and hitboxes replace the tape's.
   * @param {Client} client
   * @param {World} world
   */
  async poll(client, world) {
    const at = this.#unasked;
    const paused = this.#paused;
    this.#unasked = undefined;
    if (at === undefined || world.entities.size > MOST_ASKED || !(await remembers(client, at))) return;
    const ids = (paused?.entities.length ? paused.entities : [...world.entities.values()]).map(({ id }) => id);
    const found = await Promise.all(ids.map((id) => client.call("entity.get", { id, at }).catch(ignoreRefusal)));
    const entities = found.flatMap((entity) => (entity ? [{ ...entity, steering: undefined, health: undefined }] : []));
    if (this.#paused === paused && entities.length > 0)
      this.#paused = { tick: at, entities: /** @type {any} */ (entities) };
  }

  /**
   * @param {Client} client
   * @param {World} world
   * @returns {Promise<Moment>}
   */
  async moment(client, world) {
    if (!this.#paused) return { isLive: true, filter: {} };
    const at = this.#paused.tick;
    if (await remembers(client, at)) return { isLive: false, filter: { at } };
    return { isLive: false, filter: { ignore: [...world.entities.keys()] }, isForgotten: true };
  }

  #pause() {
    this.#paused = this.#live;
    if (this.#world) this.#world.isTaping = false;
  }
}

/** @type {(client: Client, at: number) => Promise<boolean>} */
async function remembers(client, at) {
  return Boolean(await client.call("overlap", { center: [0, 0, 0], radius: 0, at }).catch(ignoreRefusal));
}
