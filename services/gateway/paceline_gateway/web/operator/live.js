// Parts of a screen that follow the server, and are redrawn without losing the keyboard's focus.

import { fill, h } from "../shared/dom.js";
import { notice } from "../shared/forms.js";
import { messageOf } from "../shared/http.js";

/** @typedef {import("../shared/dom.js").Child} Child */

const IDLE_SECONDS = 10;
const BUSY_SECONDS = 2;

/**
 * Reads and draws, and does so again until the signal is aborted. The first failure is thrown.
 * A later one leaves the last answer in view, and says how old it is.
 * @template Answer
 * @param {AbortSignal} signal
 * @param {() => Promise<Answer>} read
 * @param {(answer: Answer, refresh: () => Promise<void>) => Child[]} draw
 * @param {(answer: Answer) => boolean} [isBusy] Whether the answer is about to change.
 */
export async function live(signal, read, draw, isBusy = () => false) {
  const [trouble, content] = [h("div", { role: "status" }), h("div", { class: "stack" })];
  let [answer, readAt, latest, timer] = [await read(), new Date(), 0, 0];

  function show(problem = "") {
    const drawn = h("div", { class: "stack" }, ...draw(answer, refresh));
    // An unchanged screen is left alone, so that selected text stays selected.
    if (!drawn.isEqualNode(content)) redraw(content, [...drawn.childNodes]);
    const age = problem && `This is as of ${readAt.toLocaleTimeString("en-GB")}. ${problem}`;
    if (trouble.textContent !== age) fill(trouble, age && notice("warning", age));
    wait();
  }
  function wait() {
    clearTimeout(timer);
    timer = setTimeout(tick, 1000 * (isBusy(answer) ? BUSY_SECONDS : IDLE_SECONDS));
  }
  function tick() {
    if (signal.aborted) return;
    // A dialog returns the focus to the control that opened it, which must then still exist.
    if (document.hidden || document.querySelector("dialog[open]")) wait();
    else refresh();
  }
  async function refresh() {
    const turn = ++latest;
    clearTimeout(timer);
    const [result] = await Promise.allSettled([read()]);
    if (turn !== latest || signal.aborted) return;
    if (result.status === "rejected") return show(messageOf(result.reason));
    [answer, readAt] = [result.value, new Date()];
    show();
  }

  show();
  document.addEventListener("visibilitychange", tick, { signal });
  return { element: h("div", { class: "stack" }, trouble, content), refresh };
}

/**
 * Replaces what the element holds. The focus goes to the new copy of the control that had it, or
 * to the screen's heading if there is none.
 * @param {HTMLElement} element @param {Child} content
 */
export function redraw(element, content) {
  const focused = document.activeElement;
  if (!focused || !element.contains(focused)) return void fill(element, content);
  const sameNamed = () =>
    [...element.querySelectorAll(focused.localName)].filter(
      (each) => nameOf(each) === nameOf(focused),
    );
  const position = sameNamed().indexOf(focused);
  fill(element, content);
  const successor = sameNamed()[position] ?? document.querySelector("h1");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** @param {Element} control */
function nameOf(control) {
  return control.getAttribute("name") ?? control.ariaLabel ?? control.textContent;
}
