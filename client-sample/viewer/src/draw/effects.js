// Tracers, projectiles and impacts, as they are at one moment.
import { centerOf, flightPoint, place, UP, vector } from "../geometry.js";
import { COLOR } from "../palette.js";
import { ink } from "../scene/pen.js";

/** @import { Fields } from "hitd-client" */
/** @import { Pen } from "../scene/pen.js" */
/** @import { Entity, Frame, World } from "../world.js" */

// How long each lasts, in seconds.
const TRACER = 0.45;
const TRAIL = 0.7;
const BLAST = 0.6;
const FIGURE = 1;

const TRAIL_SEGMENTS = 14;
const LOCKED_COLOR = "#ff8fd0";

/** @type {(pen: Pen, flight: Fields, target: Entity | undefined, age: number) => void} */
function drawFlight(pen, flight, target, age) {
  const to = target ? place(centerOf(target.hitboxes[0]), target) : vector(flight.to);
  const color = flight.target ? LOCKED_COLOR : COLOR.accent;
  /** @param {number} ago in seconds */
  const point = (ago) => flightPoint(flight, to, Math.max(age - ago, 0) / flight.duration);
  for (let i = 0; i < TRAIL_SEGMENTS; i++) {
    const [near, far] = [i / TRAIL_SEGMENTS, (i + 1) / TRAIL_SEGMENTS];
    if (near * TRAIL >= age) break;
    pen.bold.line(point(near * TRAIL), point(far * TRAIL), ink(color, (1 - near) ** 2), ink(color, (1 - far) ** 2));
  }
  const nose = point(0);
  const tail = point(-0.001).sub(nose).setLength(-0.5).add(nose);
  pen.solid.capsule(tail, nose, 0.1, ink(COLOR.text));
  pen.shell.capsule(tail, tail, 0.22, ink(color));
}

/** @type {(pen: Pen, impact: import("../effects.js").Impact, victim: Entity | undefined, age: number) => void} */
function drawImpact(pen, { point, entity, damage, blast }, victim, age) {
  const center = vector(point ?? victim?.position);
  if (point && age < BLAST) {
    const [grown, left] = [1 - (1 - age / BLAST) ** 4, 1 - age / BLAST];
    pen.shell.capsule(center, center, (blast || 0.3) * (0.3 + 0.7 * grown), ink(blast ? "#ff8a3d" : COLOR.sight, left));
    if (blast) pen.thin.ring(center, blast, ink(COLOR.accent, left));
  }
  if (entity && damage && (point || victim)) {
    const style = { color: COLOR.sight, opacity: 1 - (age / FIGURE) ** 2, lift: 36 + 28 * age };
    pen.label(point ? center : center.add(UP), `−${Math.round(damage)}`, style);
  }
}

/** @type {(pen: Pen, world: World, frame: Frame) => void} */
export function drawEffects(pen, world, frame) {
  const { tracers, flights, impacts } = world.effects;
  const entities = new Map(frame.entities.map((entity) => [entity.id, entity]));
  /** @param {number} tick */
  const ageOf = (tick) => (frame.tick - tick) / world.tickRate;

  for (const { tick, shooter, origin, direction, length } of tracers) {
    const age = ageOf(tick);
    if (age < 0 || age >= TRACER || shooter === world.me) continue;
    const left = (1 - age / TRACER) ** 2;
    const end = vector(origin).addScaledVector(vector(direction), length);
    pen.bold.line(vector(origin), end, ink(COLOR.sight, 0.1 * left), ink(COLOR.sight, left));
  }
  for (const flight of flights.values()) {
    const age = ageOf(flight.tick);
    const hasEnded = frame.tick >= flight.ended || age >= flight.duration;
    if (age >= 0 && !hasEnded) drawFlight(pen, flight, entities.get(flight.target), age);
  }
  for (const impact of impacts) {
    const age = ageOf(impact.tick);
    if (age >= 0 && age < FIGURE) drawImpact(pen, impact, entities.get(impact.entity ?? 0), age);
  }
}
