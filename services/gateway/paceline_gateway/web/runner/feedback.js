// Tells the runner what came of an action.

import { showDialog } from "../shared/dialog.js";
import { byId, fill, h } from "../shared/dom.js";
import { button, form, notice, submitButton, textsOf } from "../shared/forms.js";
import { ApiError, hasStatus, messageOf } from "../shared/http.js";
import { t } from "../shared/messages.js";
import { dateAndTime } from "./days.js";
import { actions } from "./parts.js";

const TOAST_MS = 6000;
const SOON_SECONDS = 90;

let timer = 0;

/** Only good news goes away by itself. @param {"info" | "warning" | "error"} kind @param {string} text */
export function toast(kind, text) {
  clearTimeout(timer);
  const close = button(t("close"), clearToast, { kind: "quiet" });
  fill(byId("toast"), notice(kind, h("div", { class: "spread" }, h("p", {}, text), close)));
  if (kind === "info") timer = setTimeout(clearToast, TOAST_MS);
}

function clearToast() {
  fill(byId("toast"));
}

/** Returns an error's message, and when to come back after a limit. @param {unknown} error */
export function explain(error) {
  if (!(error instanceof ApiError && error.status === 429 && error.retryAfter)) {
    return messageOf(error);
  }
  if (error.retryAfter <= SOON_SECONDS) return t("error.limit_soon");
  return t("error.limit_until", { when: dateAndTime(Date.now() + 1000 * error.retryAfter) });
}

/** The same for a change, which may have been made if no answer came. @param {unknown} error */
export function explainChange(error) {
  const isUnknown = error instanceof ApiError && (error.status === 0 || error.status >= 500);
  return isUnknown ? t("error.unconfirmed", { why: error.message }) : explain(error);
}

/** Runs a change, and says so if the server does not confirm it. @param {() => unknown} change */
export async function attempt(change) {
  clearToast();
  try {
    await change();
  } catch (error) {
    // The form for the key, or the sign-in notice, has replaced the screen.
    if (hasStatus(error, 401)) return;
    toast("error", explainChange(error));
  }
}

/**
 * Returns a click handler that runs a change once, however fast it is tapped.
 * @param {() => unknown} change @returns {(event?: Event) => Promise<void>}
 */
export function once(change) {
  return async (event) => {
    const control = event?.currentTarget instanceof HTMLElement ? event.currentTarget : null;
    const isSecondTap = event instanceof UIEvent && event.detail > 1;
    if (isSecondTap || control?.hasAttribute("aria-busy")) return;
    control?.setAttribute("aria-busy", "true");
    await attempt(change);
    control?.removeAttribute("aria-busy");
  };
}

/** A button that makes a change. @type {typeof button} */
export function actionButton(label, change, look) {
  return button(label, once(change), look);
}

/**
 * A dialog with a form. It stays open, with what was typed, unless saving works.
 * @param {string} title @param {HTMLElement[]} fields
 * @param {(texts: import("../shared/forms.js").Texts) => Promise<unknown>} save
 */
export function askInDialog(title, fields, save) {
  showDialog(title, (close) => {
    const trouble = h("div");
    /** @param {HTMLFormElement} element */
    const submit = (element) =>
      save(textsOf(element)).then(close, (error) =>
        fill(trouble, notice("error", explainChange(error))),
      );
    const buttons = actions(button(t("go_back"), close), submitButton(t("save")));
    return form("stack", submit, fields, trouble, buttons);
  });
}
