// What needs attention now, and today's main figures.

import { h } from "../shared/dom.js";
import { messageOf } from "../shared/http.js";
import { icon } from "../shared/icons.js";
import { readCatalog, readConfig, readCounts, readSpend, readUsage } from "./api.js";
import { budgetCard, budgetConcerns } from "./budget.js";
import { modelConcerns, providerConcerns, routeConcerns, workConcerns } from "./concerns.js";
import { dollars, whole } from "./figures.js";
import { linkTo } from "./links.js";
import { live } from "./live.js";
import { card, cardHeading, figureList, heading, linkButton, table } from "./parts.js";
import { today } from "./period.js";
import { providerBadge } from "./providers.js";

const MOST_SERIOUS_FIRST = ["error", "warning", "info"];
const MODELS_SHOWN = 5;

/** @type {import("./parts.js").Screen} */
export async function overviewScreen({ signal }) {
  const { element } = await live(signal, readState, (state) => [
    attentionCard(concernsOf(state)),
    h(
      "div",
      { class: "two-up" },
      state.spend && budgetCard(state.spend, linkButton("Budgets", linkTo("limits"))),
      state.counts && jobsCard(state.counts),
      state.usage && modelsCard(state.usage),
      state.config && providersCard(state.config),
    ),
  ]);
  return [heading("Overview", "This screen updates by itself."), element];
}

/** One service can be down while the others have something to show. */
async function readState() {
  /** @type {Set<string>} */
  const failures = new Set();
  /** @param {unknown} error */
  const note = (error) => void failures.add(messageOf(error));
  const [spend, counts, config, catalog, usage] = await Promise.all([
    readSpend().catch(note),
    readCounts().catch(note),
    readConfig().catch(note),
    readCatalog().catch(note),
    readUsage({ by: "model_id", from: today() }).catch(note),
  ]);
  return { spend, counts, config, catalog, usage, failures: [...failures].sort() };
}

/** @param {Awaited<ReturnType<typeof readState>>} state */
function concernsOf({ spend, counts, config, catalog, failures }) {
  const link = { text: "See the budgets", href: linkTo("limits") };
  /** @type {Concern[]} */
  const unread = failures.map((text) => ({ tone: "error", title: "Some checks failed", text }));
  return [
    ...unread,
    ...(spend ? budgetConcerns(spend).map((each) => ({ ...each, link })) : []),
    ...(config ? [...providerConcerns(config), ...routeConcerns(config)] : []),
    ...(catalog ? modelConcerns(catalog, config?.providers ?? []) : []),
    ...(counts ? workConcerns(counts) : []),
  ].sort((a, b) => MOST_SERIOUS_FIRST.indexOf(a.tone) - MOST_SERIOUS_FIRST.indexOf(b.tone));
}

/** @param {Concern[]} concerns */
function attentionCard(concerns) {
  const items = concerns.map(({ tone, title, text, link }) =>
    item(tone, title, text, link && linkButton(link.text, link.href)),
  );
  const calm = item(
    "good",
    "Nothing needs attention",
    "The budgets, providers, models, jobs and webhooks show no problem.",
  );
  return card(
    concerns.length > 0 && h("h2", {}, "Needs attention"),
    h("ul", { class: "concerns", "aria-label": "Needs attention" }, items.length ? items : calm),
  );
}

/**
 * @param {Concern["tone"] | "good"} tone @param {string} title @param {string} text
 * @param {import("./parts.js").Child} [control]
 */
function item(tone, title, text, control) {
  const glyph = tone === "good" ? "check" : tone === "info" ? "info" : "warning";
  const words = h("div", {}, h("b", {}, title), h("p", { class: "muted small" }, text));
  return h("li", { class: tone }, h("span", { class: "mark" }, icon(glyph)), words, control);
}

/** @param {WorkCounts} counts */
function jobsCard({ runningJobs, waitingJobs, completeJobs, failedJobs }) {
  return card(
    cardHeading("Jobs", "Now, and in the last 24 hours.", linkButton("All jobs", linkTo("jobs"))),
    figureList({
      Running: whole(runningJobs - waitingJobs),
      Waiting: whole(waitingJobs),
      Complete: whole(completeJobs),
      Failed: whole(failedJobs),
    }),
  );
}

/** @param {UsageReport} usage */
function modelsCard({ rows }) {
  return card(
    cardHeading("Top models today", "", linkButton("All usage", linkTo("usage"))),
    table("Top models", rows.slice(0, MODELS_SHOWN), "No model has been called today.", [
      ["Model", (row) => h("code", {}, row.group.model_id), "lead"],
      ["Calls", (row) => whole(row.calls), "figure"],
      ["Failed", (row) => whole(row.failedCalls), "figure"],
      ["Spend", (row) => dollars(row.costUsd), "figure"],
    ]),
  );
}

/** @param {Config} config */
function providersCard({ providers }) {
  return card(
    cardHeading("Providers", "", linkButton("Manage", linkTo("providers"))),
    table("Providers", providers, "None is reported.", [
      ["Provider", (row) => h("b", {}, row.name), "lead"],
      ["State", providerBadge, "figure"],
    ]),
  );
}
