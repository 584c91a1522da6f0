// Names, health bars and figures, on a canvas over the scene.
import { COLOR } from "../palette.js";

/** @import { Camera, Vector3 } from "three" */
/** @typedef {{color?: string, share?: number, opacity?: number, lift?: number}} Style `lift` is in pixels */

const MOST_LABELS = 200; // the nearest
const MOST_LETTERS = 40;
const BAR_WIDTH = 34;

export class Labels {
  /** @type {{point: Vector3, text: string, style: Style}[]} */
  #waiting = [];
  #context;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** @type {(point: Vector3, text: string, style?: Style) => void} */
  add(point, text, style = {}) {
    this.#waiting.push({ point: point.clone(), text: text.slice(0, MOST_LETTERS), style });
  }

  /** @param {Camera} camera */
  flush(camera) {
    const context = this.#context;
    const [width, height] = [innerWidth, innerHeight].map((size) => Math.round(size * devicePixelRatio));
    if (context.canvas.width !== width || context.canvas.height !== height)
      Object.assign(context.canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, innerWidth, innerHeight);
    Object.assign(context, {
      font: "600 12px system-ui, sans-serif",
      textAlign: "center",
      lineJoin: "round",
      lineWidth: 3,
      strokeStyle: COLOR.night,
    });
    const shown = this.#waiting.splice(0).filter(({ point }) =>
      point
        .project(camera)
        .toArray()
        .every((value) => Math.abs(value) <= 1),
    );
    for (const { point, text, style } of shown.sort((a, b) => b.point.z - a.point.z).slice(-MOST_LABELS)) {
      const { color = COLOR.text, share, opacity = 1, lift = 8 } = style;
      const [x, y] = [((1 + point.x) / 2) * innerWidth, ((1 - point.y) / 2) * innerHeight - lift];
      const baseline = share === undefined ? y : y - 8;
      context.globalAlpha = opacity;
      if (share !== undefined) {
        context.fillStyle = COLOR.night;
        context.fillRect(x - BAR_WIDTH / 2 - 1, y - 4, BAR_WIDTH + 2, 5);
      }
      context.fillStyle = color;
      context.fillRect(x - BAR_WIDTH / 2, y - 3, BAR_WIDTH * (share ?? 0), 3);
      context.strokeText(text, x, baseline);
      context.fillText(text, x, baseline);
    }
  }
}
