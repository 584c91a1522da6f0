// Draws all that moves. It is wiped and drawn again for each frame.
import {
  AdditiveBlending,
  BufferAttribute,
  BufferGeometry,
  Color,
  DoubleSide,
  Group,
  Mesh,
  MeshBasicMaterial,
  ShaderMaterial,
  Vector3,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { BOX_EDGES, cornersOf, place, UNMOVED } from "../geometry.js";
import { Shapes } from "./shapes.js";

/** @import { InterleavedBufferAttribute } from "three" */

const MOST_SEGMENTS = 1 << 16;
const RING_SEGMENTS = 28;
const LIGHT = { transparent: true, depthWrite: false, blending: AdditiveBlending };

/**
 * Lines and shells add light, so they fade by growing dark.
 * @type {(color: string, strength?: number) => Color}
 */
export const ink = (color, strength = 1) => new Color(color).multiplyScalar(strength);

/**
 * @param {number} body how bright a surface is where it faces the camera
 * @param {import("three").ShaderMaterialParameters} parameters
 */
function rimLit(body, parameters) {
  return new ShaderMaterial({
    ...parameters,
    vertexShader: `
      varying vec3 tint, facing, toEye;
      void main() {
        vec4 seen = modelViewMatrix * instanceMatrix * vec4(position, 1.0);
        tint = instanceColor;
        facing = normalize(normalMatrix * mat3(instanceMatrix) * normal);
        toEye = isOrthographic ? vec3(0.0, 0.0, 1.0) : -seen.xyz;
        gl_Position = projectionMatrix * seen;
      }`,
    fragmentShader: `
      varying vec3 tint, facing, toEye;
      void main() {
        vec3 unit = normalize(facing);
        float rim = pow(1.0 - min(abs(dot(unit, normalize(toEye))), 1.0), 3.0);
        gl_FragColor = vec4(tint * (${body.toFixed(3)} * (0.6 + 0.4 * dot(unit, vec3(-0.4, 0.75, 0.5))) + rim), 1.0);
        #include <colorspace_fragment>
      }`,
  });
}

class Lines extends LineSegments2 {
  #ends = new Float32Array(6 * MOST_SEGMENTS);
  #colors = new Float32Array(6 * MOST_SEGMENTS);

  /**
   * @param {number} linewidth in pixels
   * @param {boolean} depthTest
   */
  constructor(linewidth, depthTest) {
    super(undefined, new LineMaterial({ ...LIGHT, vertexColors: true, linewidth, depthTest }));
    this.geometry.setPositions(this.#ends).setColors(this.#colors);
    this.frustumCulled = false;
  }

  /** @type {(from: Vector3, to: Vector3, color: Color, toColor?: Color) => void} */
  line(from, to, color, toColor = color) {
    if (this.geometry.instanceCount === MOST_SEGMENTS) return;
    const at = 6 * this.geometry.instanceCount++;
    from.toArray(this.#ends, at);
    to.toArray(this.#ends, at + 3);
    color.toArray(this.#colors, at);
    toColor.toArray(this.#colors, at + 3);
  }

  /** @type {(center: Vector3, radius: number, color: Color) => void} */
  ring(center, radius, color) {
    /** @param {number} step */
    const point = (step) =>
      new Vector3().setFromCylindricalCoords(radius, (2 * Math.PI * step) / RING_SEGMENTS, 0).add(center);
    for (let step = 0; step < RING_SEGMENTS; step++) this.line(point(step), point(step + 1), color);
  }

  /**
   * Its head lies level.
   * @type {(from: Vector3, way: Vector3, color: Color) => void}
   */
  arrow(from, way, color) {
    const tip = from.clone().add(way);
    const back = way.clone().setLength(-Math.min(0.3, way.length() / 2));
    this.line(from, tip, color);
    for (const side of [-0.5, 0.5])
      this.line(tip, new Vector3(side * back.z, 0, -side * back.x).add(back).add(tip), color);
  }

  /** @type {(box: import("hitd-client").Fields, color: Color, pose?: import("../geometry.js").Placement) => void} */
  box(box, color, pose = UNMOVED) {
    const corners = cornersOf(box).map((corner) => place(corner, pose));
    for (const [a, b] of BOX_EDGES) this.line(corners[a], corners[b], color);
  }

  empty() {
    this.geometry.instanceCount = 0;
  }

  upload() {
    this.visible = this.geometry.instanceCount > 0;
    for (const name of this.visible ? ["instanceStart", "instanceColorStart"] : []) {
      const { data } = /** @type {InterleavedBufferAttribute} */ (this.geometry.attributes[name]);
      data.addUpdateRange(0, 6 * this.geometry.instanceCount);
      data.needsUpdate = true;
    }
  }
}

export class Pen extends Group {
  solid = new Shapes(rimLit(0.85, {}));
  shell = new Shapes(rimLit(0.03, LIGHT), 32);
  thin = new Lines(1.25, true);
  bold = new Lines(2.5, true);
  /** These two show through walls. */
  xRayShell = new Shapes(rimLit(0.1, { ...LIGHT, depthTest: false }), 32);
  xRay = new Lines(2, false);

  #area = new Mesh(new BufferGeometry(), new MeshBasicMaterial({ ...LIGHT, side: DoubleSide, forceSinglePass: true }));
  #labels;

  /** @param {import("./labels.js").Labels} labels */
  constructor(labels) {
    super();
    this.#labels = labels;
    this.label = labels.add.bind(labels);
    this.add(this.solid, this.shell, this.thin, this.bold, this.xRayShell, this.xRay, this.#area);
  }

  /**
   * Lights up triangles, of which there is one set at a time.
   * @type {(corners: Float32Array, color: Color) => void}
   */
  area(corners, color) {
    const mesh = this.#area;
    if (mesh.geometry.attributes.position?.array !== corners) {
      mesh.geometry.dispose();
      mesh.geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(corners, 3));
    }
    mesh.material.color = color;
    mesh.visible = true;
  }

  begin() {
    for (const layer of [this.solid, this.shell, this.xRayShell, this.thin, this.bold, this.xRay]) layer.empty();
    this.#area.visible = false;
  }

  /** @param {import("three").Camera} camera */
  finish(camera) {
    for (const lines of [this.thin, this.bold, this.xRay]) lines.upload();
    this.#labels.flush(camera);
  }
}
