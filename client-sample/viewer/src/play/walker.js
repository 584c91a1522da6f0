// Walking, falling and jumping. hitd only judges moves: making them is the game's job, and here the page is the game.
import { Line3, Triangle, Vector3 } from "three";
import { boundsOf, hasTriangles, quaternion, trianglesOf, UP, vector } from "../geometry.js";
import { blocksMovement } from "../palette.js";

/** @import { Fields } from "hitd-client" */
/** @typedef {{nearest: (point: Vector3) => Vector3, radius: number}} Obstacle all within `radius` of a convex core */

const RADIUS = 0.4; // the body is a stack of balls
const GRAVITY = 20;
const JUMP_SPEED = 7;
const STEP_SECONDS = 1 / 120;
const STEEPEST_FLOOR = 0.45; // the least upward part of its normal; a stair's edge counts
const NEIGHBOURHOOD = 5; // metres within which obstacles are gathered

/** @type {(collider: Fields, around: Vector3) => Obstacle[]} */
function obstaclesOf(collider, around) {
  const { shape, center, a = center, b = center, radius } = collider;
  if (hasTriangles(collider)) return trianglesNear(collider, around);
  if (shape === "box") {
    const [middle, turn, half] = [vector(center), quaternion(collider.rotation), vector(collider.size).divideScalar(2)];
    const [back, low] = [turn.clone().invert(), half.clone().negate()];
    /** @param {Vector3} point */
    const nearest = (point) =>
      point.clone().sub(middle).applyQuaternion(back).clamp(low, half).applyQuaternion(turn).add(middle);
    return [{ nearest, radius: 0 }];
  }
  const core = new Line3(vector(a), vector(b));
  return [
    {
      nearest: (point) => (core.distanceSq() > 0 ? core.closestPointToPoint(point, true, new Vector3()) : core.start),
      radius,
    },
  ];
}

/** @type {(collider: Fields, around: Vector3) => Obstacle[]} */
function trianglesNear(collider, around) {
  const { vertices, indices } = trianglesOf(collider);
  const [triangle, closest] = [new Triangle(), new Vector3()];
  /** @type {Obstacle[]} */
  const near = [];
  for (let i = 0; i < indices.length; i += 3) {
    triangle.a.fromArray(vertices, 3 * indices[i]);
    triangle.b.fromArray(vertices, 3 * indices[i + 1]);
    triangle.c.fromArray(vertices, 3 * indices[i + 2]);
    if (!(triangle.closestPointToPoint(around, closest).distanceTo(around) < NEIGHBOURHOOD)) continue;
    const kept = triangle.clone();
    near.push({ nearest: (point) => kept.closestPointToPoint(point, new Vector3()), radius: 0 });
  }
  return near;
}

export class Walker {
  feet = new Vector3();

  #rise = 0;
  #isGrounded = false;
  #gatheredAt = new Vector3(Infinity, 0, 0);
  /** @type {Obstacle[]} */
  #obstacles = [];
  #colliders;
  #heights;
  #bedrock;

  /**
   * @param {Fields} level
   * @param {number} eyeHeight
   */
  constructor({ colliders, spawns = [] }, eyeHeight) {
    this.#colliders = /** @type {Fields[]} */ (colliders)
      .filter(blocksMovement)
      .map((collider) => ({ collider, bounds: boundsOf(collider) }));
    this.#heights = [RADIUS, (RADIUS + eyeHeight) / 2, eyeHeight].map((height) => Math.max(height, RADIUS));
    // A level may have no floor, as a 2D one has not.
    this.#bedrock = this.#colliders.reduce((lowest, { bounds }) => Math.min(lowest, bounds.min.y), spawns[0]?.[1] ?? 0);
  }

  /** @param {import("hitd-client").Vector} feet */
  placeAt(feet) {
    this.feet.fromArray(feet);
    this.#rise = 0;
  }

  /**
   * @param {number} seconds
   * @param {Vector3} velocity level
   * @param {boolean} jumps
   * @param {Fields} limits `max_rise` and `max_fall`
   */
  step(seconds, velocity, jumps, { max_rise, max_fall }) {
    const steps = Math.ceil(seconds / STEP_SECONDS);
    for (let step = 0; step < steps; step++) {
      if (jumps && this.#isGrounded) this.#rise = Math.min(JUMP_SPEED, 0.9 * max_rise);
      // No faster than a ball's radius a step, or it would fall through floors.
      this.#rise = Math.max(this.#rise - (GRAVITY * seconds) / steps, -0.9 * Math.min(max_fall, RADIUS / STEP_SECONDS));
      this.feet.addScaledVector(velocity.clone().setY(this.#rise), seconds / steps);
      this.#collide();
    }
  }

  #collide() {
    if (this.feet.distanceTo(this.#gatheredAt) > NEIGHBOURHOOD / 2) {
      const around = this.#gatheredAt.copy(this.feet);
      const near = this.#colliders.filter(({ bounds }) => bounds.distanceToPoint(around) < NEIGHBOURHOOD);
      this.#obstacles = near.flatMap(({ collider }) => obstaclesOf(collider, around));
    }
    this.#isGrounded = this.feet.y <= this.#bedrock;
    this.feet.y = Math.max(this.feet.y, this.#bedrock);
    for (const height of this.#heights) {
      for (const { nearest, radius } of this.#obstacles) {
        const ball = this.feet.clone().addScaledVector(UP, height);
        const away = ball.sub(nearest(ball));
        const depth = RADIUS + radius - away.length();
        if (depth <= 0) continue;
        away.normalize();
        // A floor pushes straight up, so that nobody slides down a ramp.
        if (away.y > STEEPEST_FLOOR) this.feet.y += depth / away.y;
        else this.feet.addScaledVector(away, depth);
        this.#isGrounded ||= away.y > STEEPEST_FLOOR;
        if (away.y < -STEEPEST_FLOOR) this.#rise = Math.min(this.#rise, 0);
      }
    }
    if (this.#isGrounded) this.#rise = Math.max(this.#rise, 0);
  }
}
