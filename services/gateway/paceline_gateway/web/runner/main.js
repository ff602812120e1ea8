// The runner's page. The URL's fragment names the screen, so Back and reload work.

import { closeDialogs } from "../shared/dialog.js";
import { byId, fill, focusHeading, h } from "../shared/dom.js";
import { button, chips, notice } from "../shared/forms.js";
import { requireKey } from "../shared/gate.js";
import { ApiError, messageOf, TOKEN_REFUSED } from "../shared/http.js";
import { icon } from "../shared/icons.js";
import { t, useLanguage } from "../shared/messages.js";
import { adaptScreen } from "./adapt-screen.js";
import { banners } from "./banners.js";
import { browserPlans, nameThePlanOfOldQuestions } from "./browser-plans.js";
import { coachScreen } from "./coach-screen.js";
import { today } from "./days.js";
import { attempt } from "./feedback.js";
import { goalScreen } from "./goal-screen.js";
import { historyScreen } from "./history-screen.js";
import { keepPageForOffline } from "./installing.js";
import { deleteEndedJobs, followJob } from "./job.js";
import { jobScreen } from "./job-screen.js";
import { pairingScreen } from "./pairing.js";
import { planScreen } from "./plan-screen.js";
import { chosenLanguage, chosenUnits } from "./preferences.js";
import { runsScreen } from "./runs-screen.js";
import { saved } from "./saved.js";
import { applyPreferences, settingsScreen } from "./settings-screen.js";
import { signInProblem, signInScreen, takeTokenFromLink } from "./sign-in.js";
import { CHANGED, refresh, state } from "./state.js";
import { todayScreen } from "./today-screen.js";
import { planInUnits } from "./unit-conversion.js";
import { takeDroppedFiles } from "./upload.js";

/**
 * @typedef {object} Screen
 * @property {(view: View) => Promise<HTMLElement | string> | HTMLElement | string} make
 *   It returns the screen, or the fragment to go to instead.
 * @property {string} tab
 * @property {boolean} [isForm] A change on the server must not redraw it while the runner types.
 */

/** @type {Map<string, Screen>} */
const SCREENS = new Map([
  ["today", { make: todayScreen, tab: "today" }],
  ["plan", { make: planScreen, tab: "plan" }],
  ["plans", { make: historyScreen, tab: "plan" }],
  ["new", { make: goalScreen, tab: "plan", isForm: true }],
  ["adapt", { make: adaptScreen, tab: "plan", isForm: true }],
  ["job", { make: jobScreen, tab: "plan" }],
  ["runs", { make: runsScreen, tab: "runs" }],
  ["coach", { make: coachScreen, tab: "coach", isForm: true }],
  ["settings", { make: settingsScreen, tab: "settings" }],
]);
const TABS = /** @type {const} */ ([
  ["today", "sun"],
  ["plan", "calendar"],
  ["runs", "bars"],
  ["coach", "chat"],
  ["settings", "sliders"],
]);
const TICK_MS = 2000;
const REFRESH_MS = 30_000;

const screen = byId("screen");
/** Aborted when the screen that is shown is no longer wanted. */
let shown = new AbortController();
/** The same for the screen that is being made, if one is. @type {AbortController | null} */
let making = null;
let latestTurn = 0;
/** What the screen was drawn for. */
let drawn = { hash: "", basis: "", day: "" };
/** The server's reason for refusing the token, if it does. */
let tokenRefusal = "";
let refreshedAt = 0;

async function draw() {
  const turn = nextTurn();
  const { hash } = location;
  const [name = "", ...path] = hash.slice(1).split("/");
  const pairingCode = hash.match(/^#pair=([\w-]*)/)?.[1];
  // The gate has the page while there is no key, and takes one out of the URL.
  const isAtGate = !saved.appKey.get() || new URLSearchParams(hash.slice(1)).has("key");
  if (pairingCode === undefined && isAtGate) return;
  // With no network, a language that was never loaded is not available.
  await useLanguage(chosenLanguage()).catch(() => {});
  if (turn !== latestTurn) return;
  if (pairingCode !== undefined) {
    const question = await pairingScreen(pairingCode);
    return turn === latestTurn ? showAlone(question) : undefined;
  }
  const active = state.copy?.plan ?? browserPlans()[0] ?? null;
  if (tokenRefusal && !active) return showAlone(signInScreen(tokenRefusal));
  const wanted = SCREENS.get(name);
  if (!wanted) return location.replace(saved.job.get() ? "#job" : "#today");
  drawFrame(name, wanted.tab);
  // Without this wait, a runner with a plan would be sent to the form on a new device.
  if (!state.copy && !active && !state.trouble) return;

  const units = chosenUnits();
  const basis = [units, chosenLanguage(), active?.planId].join();
  const isRedraw = drawn.hash === hash;
  if (isRedraw && wanted.isForm && drawn.basis === basis) return;
  making = new AbortController();
  const { signal } = making;
  const content = await (async () => {
    const activePlan = active && (await planInUnits(active, units));
    signal.throwIfAborted();
    return wanted.make({ activePlan, units, path, isRedraw, signal });
  })().catch((error) => (signal.aborted ? "" : failureScreen(error)));
  if (signal.aborted) return;
  if (typeof content === "string") return location.replace(content);
  shown.abort();
  [shown, making] = [making, null];
  drawn = { hash, basis, day: today() };
  document.title = `${content.querySelector("h1")?.textContent} · Paceline`;
  if (isRedraw) return replaceKeepingPlace(content);
  fill(screen, content);
  focusHeading(screen);
}

/** Gives up any screen that is not shown yet. */
function nextTurn() {
  making?.abort();
  return ++latestTurn;
}

/** @param {string} name @param {string} tab */
function drawFrame(name, tab) {
  const tabs = byId("tabs");
  if (tabs.lang !== document.documentElement.lang) {
    tabs.lang = document.documentElement.lang;
    const links = TABS.map(([to, glyph]) =>
      h("a", { href: `#${to}` }, icon(glyph), t(`nav.${to}`)),
    );
    fill(tabs, links);
    /** @type {import("../shared/forms.js").Choices} */
    const choices = ["km", "mi"].map((units) => [units, t(`units.${units}`)]);
    fill(byId("units"), chips(t("units.title"), "units", choices, []));
  }
  tabs.hidden = byId("units").hidden = false;
  for (const link of tabs.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  }
  for (const each of byId("units").querySelectorAll("input")) {
    each.checked = each.value === chosenUnits();
  }
  const news = h(
    "div",
    {},
    banners(name, tokenRefusal ? signInProblem(tokenRefusal) : state.trouble),
  );
  if (news.textContent !== byId("banners").textContent) fill(byId("banners"), [...news.children]);
}

/** Shows a screen that has no tabs around it. @param {HTMLElement} [content] */
function showAlone(content) {
  nextTurn();
  shown.abort();
  drawn.hash = "";
  byId("tabs").hidden = byId("units").hidden = true;
  fill(byId("banners"));
  fill(screen, content);
}

/** Keeps sections open or closed, and the focus on the same control. @param {HTMLElement} content */
function replaceKeepingPlace(content) {
  const focused = screen.contains(document.activeElement) ? document.activeElement : null;
  for (const section of content.querySelectorAll("details[id]")) {
    const old = document.getElementById(section.id);
    if (old) section.toggleAttribute("open", old.hasAttribute("open"));
  }
  fill(screen, content);
  if (!focused) return;
  const counterpart = [...screen.querySelectorAll(focused.localName)].find((each) =>
    focused.id ? each.id === focused.id : each.textContent === focused.textContent,
  );
  const target = counterpart instanceof HTMLElement ? counterpart : screen.querySelector("h1");
  if (target?.localName === "h1") target.tabIndex = -1;
  target?.focus({ preventScroll: true });
}

/** @param {unknown} error */
function failureScreen(error) {
  if (!(error instanceof ApiError)) reportError(error);
  const again = () => {
    drawn.hash = "";
    draw();
  };
  return h(
    "section",
    { class: "card stack narrow" },
    h("h1", {}, t("error.screen")),
    notice("error", messageOf(error)),
    h("div", {}, button(t("try_again"), again)),
  );
}

function enter() {
  tokenRefusal = state.trouble = "";
  // An operator may have retried a failed job since, and reading it again costs nothing.
  const job = saved.job.get();
  if (job?.failure && job.accepted) saved.job.set({ ...job, failure: undefined });
  draw();
  refreshNow().then(draw);
  followJob();
  deleteEndedJobs();
}

async function refreshNow() {
  if (!saved.appKey.get() || tokenRefusal) return;
  refreshedAt = Date.now();
  await refresh();
}

/** Redraws at midnight, and picks up what other devices and the server have done. */
function tick() {
  if (document.hidden) return;
  const isNewDay = drawn.day !== today();
  if (isNewDay && drawn.hash) draw();
  const isDue = Math.abs(Date.now() - refreshedAt) > REFRESH_MS;
  if (isDue || state.copy?.plan?.adaptingJobId) refreshNow();
}

await useLanguage(chosenLanguage());
nameThePlanOfOldQuestions();
takeTokenFromLink();
addEventListener("hashchange", () => {
  // With a key beside the token, the gate lets the runner in.
  if (takeTokenFromLink() && !location.hash && saved.appKey.get()) enter();
  else draw();
});
addEventListener(CHANGED, () => {
  // The question whether to stop a job is void once the job has ended.
  if (drawn.hash === "#job" && !saved.job.get()?.id) closeDialogs();
  draw();
});
addEventListener(TOKEN_REFUSED, (event) => {
  tokenRefusal = /** @type {CustomEvent<string>} */ (event).detail;
  draw();
});
// Another tab has started or ended a job, or has changed the plan.
addEventListener("storage", ({ key }) => {
  if (key === saved.job.name) refreshNow().then(followJob).then(draw);
  if (key === saved.plan.name) draw();
});
addEventListener("online", refreshNow);
document.addEventListener("visibilitychange", () => document.hidden || refreshNow().then(tick));
setInterval(tick, TICK_MS);
byId("units").addEventListener("change", ({ target }) =>
  attempt(() => {
    saved.units.set(target instanceof HTMLInputElement && target.value === "mi" ? "mi" : "km");
    return applyPreferences();
  }),
);
takeDroppedFiles(() => {
  if (byId("tabs").hidden) return false;
  // The form has a place for the outcome too, and is filled in from the runs.
  if (location.hash !== "#new") location.hash = "#runs";
  return true;
});
requireKey({
  slot: saved.appKey,
  label: t("gate.app_key"),
  variable: "PACELINE_APP_KEY",
  header: "X-App-Key",
  checkPath: "api/stats",
  enter,
  leave: showAlone,
});
draw();
// Without it the page still works, as long as there is a network.
keepPageForOffline().catch(() => {});
