// Any number of spheres, capsules and boxes of one material, in three draw calls.
import {
  BoxGeometry,
  CylinderGeometry,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  Matrix4,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { place, quaternion, UP, vector } from "../geometry.js";

/** @import { BufferGeometry, Color, Material } from "three" */

const UPSIDE_DOWN = new Quaternion(1, 0, 0, 0);
const matrix = new Matrix4();

class Batch extends Group {
  #mesh;

  /**
   * @param {BufferGeometry} geometry
   * @param {Material} material
   */
  constructor(geometry, material) {
    super();
    this.#mesh = new InstancedMesh(geometry, material, 0);
  }

  /** @type {(position: Vector3, rotation: Quaternion, scale: Vector3, color: Color) => void} */
  put(position, rotation, scale, color) {
    if (this.#mesh.count === this.#mesh.instanceMatrix.count) this.#grow();
    const mesh = this.#mesh;
    mesh.setMatrixAt(mesh.count, matrix.compose(position, rotation, scale));
    mesh.setColorAt(mesh.count++, color);
    mesh.instanceMatrix.needsUpdate = this.visible = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }

  empty() {
    this.#mesh.count = 0;
    this.visible = false;
  }

  #grow() {
    const old = this.#mesh;
    const mesh = (this.#mesh = new InstancedMesh(old.geometry, old.material, 2 * old.count + 16));
    mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(3 * mesh.count), 3);
    mesh.instanceColor.array.set(old.instanceColor?.array ?? []);
    mesh.count = old.count;
    mesh.frustumCulled = false;
    old.dispose();
    this.clear().add(mesh);
  }
}

export class Shapes extends Group {
  #domes;
  #tubes;
  #boxes;

  /**
   * @param {Material} material
   * @param {number} sides of a round shape; a multiple of 4
   */
  constructor(material, sides = 20) {
    super();
    this.#domes = new Batch(new SphereGeometry(1, sides, sides / 4, 0, 2 * Math.PI, 0, Math.PI / 2), material);
    this.#tubes = new Batch(new CylinderGeometry(1, 1, 1, sides, 1, true), material);
    this.#boxes = new Batch(new BoxGeometry(), material);
    this.add(this.#domes, this.#tubes, this.#boxes);
  }

  /** @type {(shape: import("hitd-client").Fields, pose: import("../geometry.js").Placement, color: Color) => void} */
  put({ shape, center, a = center, b = center, radius, size, rotation }, pose, color) {
    if (shape !== "box") return this.capsule(place(vector(a), pose), place(vector(b), pose), radius, color);
    const turn = quaternion(pose.rotation).multiply(quaternion(rotation));
    this.#boxes.put(place(vector(center), pose), turn, vector(size), color);
  }

  /**
   * With both ends in one place, it is a sphere.
   * @type {(a: Vector3, b: Vector3, radius: number, color: Color) => void}
   */
  capsule(a, b, radius, color) {
    const length = a.distanceTo(b);
    const turn = new Quaternion();
    if (length > 0) {
      turn.setFromUnitVectors(UP, b.clone().sub(a).normalize());
      this.#tubes.put(a.clone().lerp(b, 0.5), turn, new Vector3(radius, length, radius), color);
    }
    const scale = new Vector3().setScalar(radius);
    this.#domes.put(b, turn, scale, color);
    this.#domes.put(a, turn.multiply(UPSIDE_DOWN), scale, color);
  }

  empty() {
    for (const batch of [this.#domes, this.#tubes, this.#boxes]) batch.empty();
  }
}
