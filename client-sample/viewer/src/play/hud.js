// What a player reads: health, weapons, and the latest news.
import { element, make, setText } from "../dom.js";
import { COLOR } from "../palette.js";

const NEWS_MS = 2500;

export class Hud {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #names = "";

  /**
   * @param {number | undefined} health
   * @param {{name: string, readiness: number}[]} weapons readiness runs from 0 to 1
   * @param {string | undefined} inHand
   */
  show(health, weapons, inHand) {
    setText(element("health"), health === undefined ? "" : `♥ ${Math.ceil(health)}`);
    const list = element("weapons");
    const names = JSON.stringify(weapons.map(({ name }) => name));
    if (names !== this.#names) {
      this.#names = names;
      list.replaceChildren(...weapons.map(({ name }) => make("li", name)));
      [...list.children].forEach((item, index) => item.prepend(make("kbd", String(index + 1))));
    }
    weapons.forEach(({ name, readiness }, index) => {
      const item = /** @type {HTMLElement} */ (list.children[index]);
      item.style.setProperty("--share", `${100 * readiness}%`);
      item.setAttribute("aria-current", String(name === inHand));
    });
  }

  /** @type {(news: string, color?: string) => void} */
  tell(news, color = COLOR.text) {
    const line = element("call-out");
    setText(line, news);
    line.style.color = color;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => setText(line, ""), NEWS_MS);
  }

  markHit() {
    element("crosshair").animate({ borderColor: [COLOR.bad, COLOR.bad], scale: [1.7, 1] }, 250);
  }

  markHurt() {
    element("labels").animate({ boxShadow: [`inset 0 0 120px ${COLOR.bad}`, "inset 0 0 120px transparent"] }, 400);
  }
}
