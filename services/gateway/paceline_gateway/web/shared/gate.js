// Getting a key into the page: from the link that `paceline up` prints, or from a form.

import { showDialog } from "./dialog.js";
import { byId, fill, h } from "./dom.js";
import {
  button,
  field,
  focusProblem,
  form,
  input,
  showNotes,
  submitButton,
  textsOf,
} from "./forms.js";
import { KEY_REFUSED, messageOf } from "./http.js";
import { t } from "./messages.js";

const CHECK_MS = 10_000;

/**
 * @typedef {object} Gate
 * @property {import("./storage.js").Slot<string>} slot
 * @property {string} label
 * @property {string} variable The setting that holds the key.
 * @property {string} header The header that carries the key.
 * @property {string} checkPath A route that needs the key, and changes nothing.
 * @property {() => void} enter Called whenever there is a key to work with.
 * @property {() => void} leave Called before the form replaces the page.
 */

/** @param {Gate} gate */
export function requireKey(gate) {
  addEventListener(KEY_REFUSED, () => {
    // Several requests can get a 401 at once, and the form must be drawn only once.
    if (!gate.slot.get()) return;
    gate.slot.clear();
    askForKey(gate, t("gate.refused"));
  });
  // Another tab has had the key refused, or has been given one.
  addEventListener("storage", ({ key }) => {
    if (key !== gate.slot.name) return;
    if (gate.slot.get()) gate.enter();
    else askForKey(gate, t("gate.refused"));
  });
  addEventListener("hashchange", () => takeFromLink(gate));
  if (takeFromLink(gate)) return;
  if (gate.slot.get()) gate.enter();
  else askForKey(gate, "");
}

/** Takes the key out of the URL's fragment, so that it is not shared or bookmarked. */
function takeFromLink(/** @type {Gate} */ gate) {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return false;
  history.replaceState(null, "", location.pathname);
  const working = gate.slot.get();
  if (working && working !== key) replaceKey(gate, key);
  else useKey(gate, key);
  return true;
}

/** An old link must not cost the browser a key that works. @param {Gate} gate @param {string} key */
async function replaceKey(gate, key) {
  if (await isAccepted(gate, key).catch(() => false)) return useKey(gate, key);
  gate.enter();
  showDialog(t("gate.link_unused"), (close) => [
    h("p", {}, t("gate.key_kept")),
    h("div", { class: "actions" }, button(t("close"), close)),
  ]);
}

/** @param {Gate} gate @param {string} key */
async function isAccepted(gate, key) {
  const response = await fetch(gate.checkPath, {
    headers: { [gate.header]: key },
    redirect: "error",
    signal: AbortSignal.timeout(CHECK_MS),
  });
  // A 401 with a code is about the user's token, which is checked after the key.
  return response.status === 401 ? "code" in (await response.json()) : response.status < 500;
}

/** @param {Gate} gate @param {string} typed The key, a link, or a whole line of a settings file. */
function useTyped(gate, typed) {
  const [, fragment] = typed.match(/\w+:\/\/\S*#(\w+=\S+)/) ?? [];
  if (fragment) return location.replace(`#${fragment}`);
  useKey(gate, typed.replace(/^(export\s+)?PACELINE_\w+=/, "").replace(/^(["'])(.*)\1$/, "$2"));
}

/** @param {Gate} gate @param {string} key */
function useKey(gate, key) {
  if (!/^[ -~]+$/.test(key)) {
    return askForKey(gate, key ? t("gate.odd_characters") : t("gate.empty"));
  }
  try {
    gate.slot.set(key);
  } catch (error) {
    return askForKey(gate, messageOf(error));
  }
  gate.enter();
}

/** @param {Gate} gate @param {string} problem */
function askForKey(gate, problem) {
  gate.leave();
  const control = input("key", { type: "password", dir: "ltr" });
  const keyForm = form(
    "card gate stack",
    () => useTyped(gate, textsOf(keyForm).key ?? ""),
    h("h1", {}, t("gate.title")),
    h("p", { class: "muted" }, t("gate.help", { variable: gate.variable })),
    field(gate.label, control),
    submitButton(t("continue")),
  );
  fill(byId("screen"), keyForm);
  showNotes(keyForm, problem ? { key: problem } : {});
  if (problem) focusProblem(keyForm);
  else control.focus();
}
