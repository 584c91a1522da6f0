// A level as meshes: at most nine draw calls, however many colliders it has.
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  DoubleSide,
  EdgesGeometry,
  Group,
  InstancedMesh,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  Vector3,
} from "three";
import { boundsOf, BOX_EDGES, cornersOf, hasTriangles, trianglesOf, UNMOVED, vector } from "../geometry.js";
import { isWall, materialOf } from "../palette.js";
import { Shapes } from "./shapes.js";

/** @import { Fields } from "hitd-client" */
/** @import { Material, Plane } from "three" */

const MANY_COLLIDERS = 2000; // from here on, round ones are coarse
const MOST_OUTLINED_TRIANGLES = 60_000; // finding creases is slow
const CREASE_DEGREES = 25;
const EMPTY_HALF_WIDTH = 15;

// Floors are darker than walls, and every surface has lines a metre apart, which fade where they would crowd.
const SURFACE_SHADER = `
  vec3 facing = abs(normalize(cross(dFdx(vPlace), dFdy(vPlace))));
  vec3 pixel = fwidth(vPlace) + 1e-6;
  vec3 lines = (1.0 - min(abs(fract(vPlace - 0.5) - 0.5) / pixel, 1.0)) * step(facing, vec3(0.8)) * (1.0 - smoothstep(0.03, 0.3, pixel));
  diffuseColor.rgb *= (1.0 - 0.8 * step(0.995, facing.y) * step(vPlace.y, ground)) * (1.0 + 0.5 * max(lines.x, max(lines.y, lines.z)));`;

/**
 * @param {import("three").MeshLambertMaterialParameters} parameters
 * @param {number} ground the height up to which what is level is a floor
 */
function surface(parameters, ground) {
  const material = new MeshLambertMaterial({
    clipShadows: true,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
    ...parameters,
  });
  material.onBeforeCompile = (shader) => {
    shader.uniforms.ground = { value: ground };
    shader.vertexShader = `varying vec3 vPlace;\n${shader.vertexShader}`.replace(
      "#include <project_vertex>",
      "$&\nvPlace = (mvPosition.xyz - viewMatrix[3].xyz) * mat3(viewMatrix);",
    );
    shader.fragmentShader = `varying vec3 vPlace;\nuniform float ground;\n${shader.fragmentShader}`.replace(
      "#include <color_fragment>",
      `$&${SURFACE_SHADER}`,
    );
  };
  return material;
}

/** @param {Fields[]} colliders prisms, meshes and hulls */
function mergeTriangles(colliders) {
  const parts = colliders.map(trianglesOf);
  const positions = new Float32Array(parts.reduce((sum, part) => sum + part.vertices.length, 0));
  const colors = new Float32Array(positions.length);
  const corners = new Uint32Array(parts.reduce((sum, part) => sum + part.indices.length, 0));
  let [numberCount, cornerCount] = [0, 0];
  parts.forEach(({ vertices, indices }, part) => {
    const color = new Color(materialOf(colliders[part]).color);
    positions.set(vertices, numberCount);
    for (let i = 0; i < vertices.length; i += 3) color.toArray(colors, numberCount + i);
    for (const index of indices) corners[cornerCount++] = numberCount / 3 + index;
    numberCount += vertices.length;
  });
  return new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("color", new BufferAttribute(colors, 3))
    .setIndex(new BufferAttribute(corners, 1));
}

/**
 * The bounds of what one would want to look at: a sky box, or a ball far off, is left out.
 * @param {Fields} level
 */
export function levelBounds({ colliders, spawns = [] }) {
  /** @type {Box3[]} */
  const boxes = colliders.map(boundsOf).filter((/** @type {Box3} */ box) => !box.isEmpty());
  const bounds = new Box3().setFromPoints(spawns.map((/** @type {number[]} */ spawn) => vector(spawn)));
  if (boxes.length === 0) {
    const half = new Vector3(EMPTY_HALF_WIDTH, 0, EMPTY_HALF_WIDTH);
    return bounds.expandByPoint(half).expandByPoint(half.negate());
  }
  /** @type {(values: number[], share: number) => number} */
  const quantile = (values, share) => Float64Array.from(values).sort()[Math.floor(share * values.length)];
  const middle = vector(
    [0, 1, 2].map((axis) =>
      quantile(
        boxes.map((box) => box.getCenter(new Vector3()).getComponent(axis)),
        0.5,
      ),
    ),
  );
  const reaches = boxes.map(({ min, max }) => Math.max(min.distanceTo(middle), max.distanceTo(middle)));
  const furthest = 8 * quantile(reaches, 0.75);
  return boxes.reduce((all, box, i) => (reaches[i] <= furthest ? all.union(box) : all), bounds);
}

export class LevelMeshes extends Group {
  /** @type {Float32Array[]} */
  #edges = [];

  /**
   * @param {Fields} level
   * @param {Plane} cut what lies behind it is not drawn
   */
  constructor(level, cut) {
    super();
    /** @type {Fields[]} */
    const colliders = level.colliders;
    const clippingPlanes = [cut];
    const ground = (level.spawns?.[0]?.[1] ?? 0) + 0.25;
    const sides = colliders.length < MANY_COLLIDERS ? 32 : 8;
    const wall = { clippingPlanes, side: DoubleSide };
    const veil = {
      clippingPlanes,
      side: DoubleSide,
      forceSinglePass: true,
      transparent: true,
      opacity: 0.2,
      depthWrite: false,
      emissive: 0x151b26,
    };
    this.#addColliders(colliders.filter(isWall), wall, ground, sides);
    this.traverse((object) => (object.castShadow = object.receiveShadow = true));
    this.#addColliders(
      colliders.filter((collider) => !isWall(collider)),
      veil,
      -Infinity,
      sides,
    );

    const ends = new Float32Array(this.#edges.reduce((sum, edges) => sum + edges.length, 0));
    this.#edges.splice(0).reduce((at, edges) => (ends.set(edges, at), at + edges.length), 0);
    const ink = new LineBasicMaterial({ color: 0xb4c8ee, transparent: true, opacity: 0.4, clippingPlanes });
    this.add(new LineSegments(new BufferGeometry().setAttribute("position", new BufferAttribute(ends, 3)), ink));
  }

  dispose() {
    this.traverse((object) => {
      if (object instanceof InstancedMesh) object.dispose();
      if (!(object instanceof Mesh || object instanceof LineSegments)) return;
      object.geometry.dispose();
      /** @type {Material} */ (object.material).dispose();
    });
    this.removeFromParent();
  }

  /**
   * @param {Fields[]} colliders
   * @param {import("three").MeshLambertMaterialParameters} look
   * @param {number} ground
   * @param {number} sides
   */
  #addColliders(colliders, look, ground, sides) {
    const shapes = new Shapes(surface(look, ground), sides);
    this.add(shapes);
    for (const collider of colliders) {
      if (!hasTriangles(collider)) shapes.put(collider, UNMOVED, new Color(materialOf(collider).color));
      if (collider.shape !== "box") continue;
      const corners = cornersOf(collider);
      this.#edges.push(Float32Array.from(BOX_EDGES.flat().flatMap((corner) => corners[corner].toArray())));
    }
    const merged = mergeTriangles(colliders.filter(hasTriangles));
    const triangleCount = (merged.index?.count ?? 0) / 3;
    if (triangleCount === 0) return;
    this.add(new Mesh(merged, surface({ ...look, vertexColors: true, flatShading: true }, ground)));
    if (triangleCount > MOST_OUTLINED_TRIANGLES) return;
    this.#edges.push(/** @type {Float32Array} */ (new EdgesGeometry(merged, CREASE_DEGREES).attributes.position.array));
  }
}
