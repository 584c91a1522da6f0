// A client on a socket and a clock that the test works.
import { decode, encode } from "@msgpack/msgpack";
import { connect } from "hitd-client";

export async function rig(options = {}) {
  const self = {
    now: 0,
    sent: [],
    receive: (...messages) => socket.onmessage({ data: Buffer.concat(messages.map((message) => encode(message))) }),
    reply: (result) => self.receive([1, self.sent.at(-1)[1], null, result]),
  };
  const socket = {
    bufferedAmount: 0,
    send(bytes) {
      self.sent.push(decode(bytes));
      if (self.sent.length === 1) queueMicrotask(() => self.reply({ role: "player" }));
    },
    close: () => (socket.isClosed = true),
  };
  const openSocket = () => {
    queueMicrotask(() => socket.onopen());
    return socket;
  };
  const client = await connect("ws://rig", { openSocket, now: () => self.now, ...options });
  return Object.assign(self, { client, socket });
}
