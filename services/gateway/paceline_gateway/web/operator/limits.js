// Dollar budgets and request quotas.

import { h } from "../shared/dom.js";
import { field, input } from "../shared/forms.js";
import { readConfig, readSpend, setConfig } from "./api.js";
import { budgetCard, budgetNotices, topUsersCard } from "./budget.js";
import { exactDollars, span, whole } from "./figures.js";
import { live } from "./live.js";
import { readCount, readDollars, readWindow } from "./parsing.js";
import { card, cardHeading, heading } from "./parts.js";
import { settingsForm } from "./saving.js";

/** @typedef {{read: (text: string) => number, show: (figure: number) => string}} Kind */
/** @typedef {Record<string, {label: string, kind: Kind, hint?: string}>} Fields By API name. */

const COUNT = { read: readCount, show: whole };
const WINDOW = { read: readWindow, show: span };
/** @type {Kind} To the server, 0 is no budget. */
const BUDGET = {
  read: (text) => (/^(off|none)$/i.test(text) ? 0 : readDollars(text)),
  show: exactDollars,
};

/** @type {Fields} */
const QUOTAS = {
  ipLimit: { label: "Requests per address", kind: COUNT },
  ipWindow: { label: "Address window", kind: WINDOW },
  userLimit: { label: "Requests per user", kind: COUNT },
  userWindow: { label: "User window", kind: WINDOW },
};
/** @type {Fields} */
const BUDGETS = {
  serviceDailyUsd: { label: "Whole service, a day", kind: BUDGET, hint: "Empty is no budget" },
  userMonthlyUsd: { label: "Each user, a month", kind: BUDGET, hint: "Empty is no budget" },
  premiumUses: {
    label: "Premium uses",
    kind: COUNT,
    hint: "Per user, month and category. Empty is the default",
  },
};

/** @type {import("./parts.js").Screen} */
export async function limitsScreen({ reload, signal }) {
  const [{ budgets, rate_limits: quotas }, spend] = await Promise.all([
    readConfig(),
    live(signal, readSpend, (latest) => [
      budgetNotices(latest),
      h("div", { class: "two-up" }, budgetCard(latest), topUsersCard(latest)),
    ]),
  ]);
  /**
   * @param {"rate-limits" | "budgets"} setting @param {string} noun @param {Fields} fields
   * @param {Figures} inForce @param {Figures} [defaults]
   */
  function figuresForm(setting, noun, fields, inForce, defaults = {}) {
    const controls = Object.entries(fields).map(([name, { label, kind, hint }]) => {
      const [value, usual] = [inForce[name], defaults[name]].map((each) => each && kind.show(each));
      return field(label, input(name, { value }), hint ?? `Empty is ${usual}`);
    });
    return settingsForm({
      noun,
      fields: h("div", { class: "pairs" }, controls),
      // To the server, 0 means the default.
      read: (reading, name) => reading.optional(name, (text) => fields[name]?.kind.read(text)) ?? 0,
      save: (changes) => setConfig(setting, changes),
      reload,
    });
  }
  return [
    heading("Limits", "Past a budget or a quota, new work is refused until its period ends."),
    spend.element,
    h(
      "div",
      { class: "two-up" },
      card(
        cardHeading("Budgets", "In US dollars. Periods are in UTC."),
        figuresForm("budgets", "budgets", BUDGETS, budgets),
      ),
      card(
        cardHeading("Request quotas", "A window opens with its first request. A month is 30 days."),
        figuresForm("rate-limits", "quotas", QUOTAS, quotas.current, quotas.defaults),
      ),
    ),
  ];
}
