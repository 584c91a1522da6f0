// Tokens come from the address or from a dialog, and last as long as the tab.
import { element, input, setText } from "./dom.js";

/** @typedef {"token" | "player_token"} Use */

/**
 * One in the address, after its #, is taken out of it, so that it is not bookmarked or passed on.
 * @param {Use} use
 */
export function storedToken(use) {
  const settings = new URLSearchParams(location.hash.slice(1));
  const given = settings.get(use);
  if (given) {
    sessionStorage.setItem(use, given);
    settings.delete(use);
    history.replaceState(null, "", `#${settings}`);
  }
  return sessionStorage.getItem(use) ?? undefined;
}

/** @param {Use} use */
export const forgetToken = (use) => sessionStorage.removeItem(use);

/** @type {(use: Use, why: string) => Promise<string | undefined>} */
export function askToken(use, why) {
  const dialog = /** @type {HTMLDialogElement} */ (element("token-dialog"));
  const wanted = use === "token" ? "Give a host's, a spectator's or a player's." : "Playing takes a player's.";
  setText(element("token-reason"), sessionStorage.getItem(use) ? `${wanted} The last was refused (${why}).` : wanted);
  forgetToken(use);
  dialog.returnValue = input("token").value = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = () => {
      if (dialog.returnValue) sessionStorage.setItem(use, input("token").value.trim());
      resolve(storedToken(use));
    };
    dialog.addEventListener("close", answer, { once: true });
  });
}
