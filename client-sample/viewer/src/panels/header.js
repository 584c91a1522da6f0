// The choice of world, the server's load, and the state of the connection.
import { element, setText } from "../dom.js";

/** @import { Client, Fields } from "hitd-client" */
/** @import { Session } from "../session.js" */

const STATS_MS = 1000;

/**
 * The median and 99th percentile of the ticks between two readings of `stats`.
 * @type {(before: Fields[], after: Fields[]) => number[] | null}
 */
export function tickTimes(before, after) {
  const earlier = new Map(before.map(({ bound, count }) => [bound, count]));
  let total = 0;
  const running = after.map(({ bound, count }) => ({ bound, sum: (total += count - (earlier.get(bound) ?? 0)) }));
  return total > 0 ? [0.5, 0.99].map((share) => running.find(({ sum }) => sum >= share * total)?.bound) : null;
}

export class Header {
  #worlds = /** @type {HTMLSelectElement} */ (element("worlds"));
  #names = "";
  /** @type {Fields[]} */
  #buckets = [];
  #askedAt = -Infinity;

  /** @param {(world: string) => void} onPickWorld */
  constructor(onPickWorld) {
    this.#worlds.onchange = () => onPickWorld(this.#worlds.value);
  }

  /** @param {Client} client */
  async poll(client) {
    if (performance.now() - this.#askedAt < STATS_MS) return;
    this.#askedAt = performance.now();
    const { buckets } = (await client.call("stats")).tick_ms;
    const times = tickTimes(this.#buckets, buckets)?.map((ms) =>
      ms < 1 ? `${Math.round(ms * 1000)} µs` : `${ms.toFixed(1)} ms`,
    );
    this.#buckets = buckets;
    setText(element("load"), times ? `Tick time ${times[0]} · p99 ${times[1]}` : "");
  }

  /**
   * @param {Session} watcher
   * @param {Session} shown the one whose world is on the screen
   */
  show(watcher, shown) {
    const { client, world, trouble } = shown;
    setText(element("status"), client && world ? `Connected as ${client.role}` : trouble);
    element("status").classList.toggle("good", Boolean(world));
    if (!watcher.client) setText(element("load"), "");

    const names = watcher.worlds.map(({ world }) => world);
    if (JSON.stringify(names) !== this.#names) {
      this.#names = JSON.stringify(names);
      this.#worlds.replaceChildren(...names.map((name) => new Option(name, name)));
    }
    if (this.#worlds.value !== watcher.wanted) this.#worlds.value = watcher.wanted ?? "";
  }
}
