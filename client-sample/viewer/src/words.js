// Things, in words.

/** @import { Fields } from "hitd-client" */

/** @param {Fields} entity */
export const nameOf = ({ name, id }) => name || `#${id}`;

/** @param {number} millimetres */
export const describeGap = (millimetres) =>
  millimetres < 1000 ? `${millimetres.toFixed(millimetres < 10 ? 1 : 0)} mm` : `${(millimetres / 1000).toFixed(2)} m`;

/** @param {Fields} hit */
export function describeHit({ name, entity, collider, hitbox, hitbox_name }) {
  if (entity === undefined) return name ?? `collider ${collider}`;
  return `${nameOf({ name, id: entity })}, ${hitbox_name ?? `hitbox ${hitbox}`}`;
}

/** @param {readonly number[]} numbers */
export const describeVector = (numbers) => numbers.map((value) => Number(value.toFixed(3))).join(", ");
