// The operator's page. The URL's fragment names the screen and all that it shows.

import { byId, fill, focusHeading, h } from "../shared/dom.js";
import { button, notice } from "../shared/forms.js";
import { requireKey } from "../shared/gate.js";
import { messageOf } from "../shared/http.js";
import { useLanguage } from "../shared/messages.js";
import { adminKey } from "./api.js";
import { blockedScreen } from "./blocked.js";
import { catalogScreen } from "./catalog.js";
import { coachScreen } from "./coach.js";
import { jobsScreen } from "./jobs.js";
import { limitsScreen } from "./limits.js";
import { currentPlace, linkTo } from "./links.js";
import { redraw } from "./live.js";
import { modelsScreen } from "./models.js";
import { overviewScreen } from "./overview.js";
import { providersScreen } from "./providers.js";
import { tiersScreen } from "./tiers.js";
import { usageScreen } from "./usage.js";
import { usersScreen } from "./users.js";
import { webhooksScreen } from "./webhooks.js";
import { titled } from "./words.js";

/** @type {Record<string, import("./parts.js").Screen>} */
const FIRST_SECTION = { overview: overviewScreen };
/** The main navigation links to the first screen of each section, and tabs lead to the others. */
const SECTIONS = /** @type {(typeof FIRST_SECTION)[]} */ ([
  FIRST_SECTION,
  { usage: usageScreen },
  { jobs: jobsScreen, webhooks: webhooksScreen },
  { models: modelsScreen, catalog: catalogScreen, providers: providersScreen, coach: coachScreen },
  { limits: limitsScreen, tiers: tiersScreen },
  { users: usersScreen, blocked: blockedScreen },
]);

const screen = byId("screen");
/** Aborted by the next load, so that a slow answer cannot draw over a later one. */
let loading = new AbortController();
let shownSubject = "";

async function load() {
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  const { name: wanted, query } = currentPlace();
  const section = SECTIONS.find((each) => Object.hasOwn(each, wanted)) ?? FIRST_SECTION;
  const name = Object.hasOwn(section, wanted) ? wanted : "overview";
  for (const link of byId("sections").querySelectorAll("a")) {
    link.ariaCurrent = Object.hasOwn(section, link.hash.slice(1)) ? "page" : null;
  }
  screen.ariaBusy = "true";
  const content = await section[name]?.({ query, reload: load, signal }).catch((error) =>
    failure(name, error, query.size > 0),
  );
  if (signal.aborted) return;
  screen.ariaBusy = null;
  redraw(
    screen,
    h("div", { class: "stack" }, tabs(Object.keys(section), name), ...(content ?? [])),
  );
  document.title = `${screen.querySelector("h1")?.textContent} · Paceline operator`;
  // A filter keeps the focus and the scroll position. Another screen, job or page starts at its top.
  const subject = [name, ...["id", "before", "after"].map((each) => query.get(each))].join();
  if (shownSubject && subject !== shownSubject) focusHeading(screen);
  shownSubject = subject;
}

/** @param {string} name @param {unknown} error @param {boolean} isFiltered */
function failure(name, error, isFiltered) {
  const ways = [
    isFiltered && h("a", { class: "button", href: linkTo(name) }, `Go to ${titled(name)}`),
    button("Try again", load),
  ];
  return [
    h("h1", {}, titled(name)),
    notice("error", messageOf(error)),
    h("div", { class: "actions" }, ways),
  ];
}

/** @param {string[]} names @param {string} chosen */
function tabs(names, chosen) {
  const links = names.map((name) =>
    h("a", { href: linkTo(name), "aria-current": name === chosen && "page" }, titled(name)),
  );
  return names.length > 1 && h("nav", { class: "tabs", "aria-label": "Screens" }, links);
}

/** @param {boolean} entered */
function showFrame(entered) {
  byId("sections").hidden = byId("session").hidden = !entered;
}

function signOut() {
  // The key and the unsaved edits are all that this tab stores.
  sessionStorage.clear();
  location.reload();
}

fill(
  byId("sections"),
  SECTIONS.map(Object.keys).map(([name = ""]) => h("a", { href: linkTo(name) }, titled(name))),
);
fill(byId("session"), button("Sign out", signOut, { kind: "quiet" }));
await useLanguage("en");
requireKey({
  slot: adminKey,
  label: "Admin key",
  variable: "PACELINE_ADMIN_KEY",
  header: "X-Admin-Key",
  checkPath: "api/admin/config",
  enter() {
    showFrame(true);
    load();
  },
  leave() {
    loading.abort();
    screen.ariaBusy = null;
    showFrame(false);
  },
});
addEventListener("hashchange", () => adminKey.get() && load());
