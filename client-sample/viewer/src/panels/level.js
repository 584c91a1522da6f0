// The level's legend, and the height at which it is cut open.
import { element, input, make, setText } from "../dom.js";
import { materialOf } from "../palette.js";

const slider = input("cut");

/** Infinity while the slider is at its end. */
export const cutHeight = () => (slider.valueAsNumber < Number(slider.max) - 1e-6 ? slider.valueAsNumber : Infinity);

function showCut() {
  setText(element("cut-value"), Number.isFinite(cutHeight()) ? `${cutHeight().toFixed(1)} m` : "off");
}
slider.oninput = showCut;

/** @type {(level: import("hitd-client").Fields, bounds: import("three").Box3) => void} */
export function showLevel({ colliders }, { min, max }) {
  const items = Array.from(new Set(/** @type {{}[]} */ (colliders).map(materialOf)), ({ name, color }) => {
    const item = make("li", name);
    item.style.setProperty("--dot", color);
    return item;
  });
  element("legend").replaceChildren(...items);
  setText(
    element("level-size"),
    `${colliders.length.toLocaleString("en")} collider${colliders.length === 1 ? "" : "s"}`,
  );
  Object.assign(slider, { min: min.y, max: max.y, value: max.y });
  showCut();
}
