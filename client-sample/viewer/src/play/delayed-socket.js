// A WebSocket on a slow line.
import { sleep } from "../session.js";

/** @import { Socket } from "hitd-client" */

/**
 * Runs each action a while after it was given, and in order even if that while changes.
 * @param {() => number} delay in seconds
 * @returns {(action: () => void) => void}
 */
function delayLine(delay) {
  let queue = Promise.resolve();
  return (action) => {
    const due = performance.now() + 1000 * delay();
    queue = queue.then(async () => {
      if (due > performance.now()) await sleep(due - performance.now());
      action();
    });
  };
}

/** @implements {Socket} */
export class DelayedSocket {
  binaryType = "arraybuffer";
  /** @type {Socket["onopen"]} */
  onopen = null;
  /** @type {Socket["onmessage"]} */
  onmessage = null;
  /** @type {Socket["onerror"]} */
  onerror = null;
  /** @type {Socket["onclose"]} */
  onclose = null;
  #socket;
  #outgoing;

  /**
   * @param {Socket} socket
   * @param {() => number} roundTrip seconds to add, half in each direction
   */
  constructor(socket, roundTrip) {
    const oneWay = () => roundTrip() / 2;
    const incoming = delayLine(oneWay);
    this.#outgoing = delayLine(oneWay);
    this.#socket = socket;
    socket.binaryType = this.binaryType;
    for (const handler of /** @type {const} */ (["onopen", "onmessage", "onerror", "onclose"])) {
      socket[handler] = (event) => incoming(() => this[handler]?.(event));
    }
  }

  get bufferedAmount() {
    return this.#socket.bufferedAmount;
  }

  /** @param {Uint8Array} bytes */
  send(bytes) {
    this.#outgoing(() => this.#socket.send(bytes));
  }

  close() {
    this.#outgoing(() => this.#socket.close());
  }
}
