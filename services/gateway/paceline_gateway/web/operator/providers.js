// The providers that the services report, and the state of each one's models.

import { h } from "../shared/dom.js";
import { button, field, input, notice } from "../shared/forms.js";
import { pauseProvider, readCatalog, readConfig, resumeProvider } from "./api.js";
import { providerConcerns } from "./concerns.js";
import { live } from "./live.js";
import { readDuration } from "./parsing.js";
import { badge, card, concernNotice, heading, table } from "./parts.js";
import { describeProblem, problemBadge } from "./problems.js";
import { attempt, showSavingDialog } from "./saving.js";

/** @type {import("./parts.js").Screen} */
export async function providersScreen({ signal }) {
  const { element } = await live(
    signal,
    () => Promise.all([readConfig(), readCatalog()]),
    ([config, { inUse }], refresh) =>
      config.providers.length
        ? config.providers.map((each) => providerCard(each, inUse, refresh))
        : providerConcerns(config).map(concernNotice),
  );
  const about = "Their addresses and keys are in the environment of the services that call models.";
  return [heading("Providers", about), element];
}

/** @param {Provider} provider */
export function providerBadge({ problem }) {
  return problemBadge(problem) ?? badge("No known problem", "good");
}

/** @param {Provider} provider @param {ModelInUse[]} inUse @param {() => Promise<void>} refresh */
function providerCard(provider, inUse, refresh) {
  const { name, problem, paused_until } = provider;
  const models = inUse.filter((each) => each.provider === name);
  /** @param {string} verb @param {() => unknown} act */
  const control = (verb, act) => button(verb, act, { name: `${verb} ${name}` });
  const controls = [
    (problem || models.some((each) => each.problem)) &&
      control("Resume", () => attempt(() => resumeProvider(name), refresh)),
    !paused_until && control("Pause", () => showPauseDialog(name, refresh)),
  ];
  return card(
    h(
      "div",
      { class: "spread" },
      h("div", { class: "actions" }, h("h2", {}, name), providerBadge(provider)),
      h("div", { class: "actions" }, controls),
    ),
    problem && notice("warning", describeProblem({ problem, paused_until }).text),
    table(`Models of ${name}`, models, "No route uses this provider.", [
      ["Model", (row) => [h("code", {}, row.model), " ", problemBadge(row.problem)], "lead"],
      ["Serves", (row) => row.routes.join(", "), "wide"],
    ]),
  );
}

/** @param {string} name @param {() => Promise<void>} refresh */
function showPauseDialog(name, refresh) {
  const effect =
    "Calls go to the other providers on a route's list. Where there is none, chats are refused, " +
    "and jobs wait as in an outage, and then fail.";
  showSavingDialog({
    title: `Pause ${name}`,
    verb: "Pause",
    fields: [
      h("p", {}, effect),
      field("For how long", input("seconds", { value: "10 minutes" }), "At most a day"),
    ],
    read: (reading) =>
      reading.required("seconds", (text) => readDuration(text, 1), "Give a time.") ?? 0,
    save: (seconds) => pauseProvider(name, seconds),
    reload: refresh,
  });
}
