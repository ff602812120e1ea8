// What is spent of the budgets, as the overview, the usage and the limits show it.

import { h } from "../shared/dom.js";
import { dateAndTime, dollars, percent } from "./figures.js";
import { badge, card, cardHeading, concernNotice, table, userLink } from "./parts.js";
import { counted } from "./words.js";

const NEARLY_SPENT = 0.8;

/** @param {{spentUsd: number, budgetUsd: number | null}} account */
export function isSpent({ spentUsd, budgetUsd }) {
  return budgetUsd !== null && spentUsd >= budgetUsd;
}

/** @param {Spend} spend @returns {Concern[]} */
export function budgetConcerns(spend) {
  const { spentUsd, reservedUsd, budgetUsd, renewsAt, topUsers } = spend;
  /** @type {Concern[]} */
  const concerns = [];
  if (isSpent(spend)) {
    const text = `New model work is refused until ${dateAndTime(renewsAt)}, your time.`;
    concerns.push({ tone: "error", title: "Today's budget is spent", text });
  } else if (budgetUsd && spentUsd + reservedUsd >= budgetUsd) {
    const text = "New model work waits or is refused until the running work ends.";
    concerns.push({ tone: "warning", title: "The rest of today's budget is reserved", text });
  } else if (budgetUsd && spentUsd >= NEARLY_SPENT * budgetUsd) {
    const text = `${dollars(budgetUsd - spentUsd)} is left until ${dateAndTime(renewsAt)}, your time.`;
    concerns.push({ tone: "warning", title: "Today's budget is nearly spent", text });
  }
  const { length } = topUsers.filter(isSpent);
  if (length) {
    const title = `The monthly budget of at least ${counted(length, "user")} is spent`;
    concerns.push({ tone: "info", title, text: "They get no model work until the month ends." });
  }
  return concerns;
}

/** @param {Spend} spend */
export function budgetNotices(spend) {
  return budgetConcerns(spend).map(concernNotice);
}

/** @param {Spend} spend @param {import("./parts.js").Child} [control] */
export function budgetCard(spend, control) {
  const { spentUsd, reservedUsd, budgetUsd } = spend;
  const about = [
    budgetUsd
      ? `${percent(spentUsd / budgetUsd)} of the daily budget.`
      : "There is no daily budget.",
    reservedUsd > 0 && ` Running work has reserved ${dollars(reservedUsd)} more.`,
  ];
  const meter =
    budgetUsd &&
    h(
      "div",
      { class: `meter ${isSpent(spend) ? "error" : "teal"}` },
      h("i", { class: "reserved", "--share": (spentUsd + reservedUsd) / budgetUsd }),
      h("i", { "--share": spentUsd / budgetUsd }),
    );
  return card(
    cardHeading("Spent today", "The day is in UTC.", control),
    h(
      "div",
      { class: "stack tight" },
      h(
        "p",
        { class: "total" },
        dollars(spentUsd),
        budgetUsd && h("small", {}, ` of ${dollars(budgetUsd)}`),
      ),
      meter,
      h("p", { class: "muted small" }, about),
    ),
  );
}

/** @param {Spend} spend */
export function topUsersCard({ topUsers }) {
  return card(
    cardHeading("Top users this month", ""),
    table("Top users", topUsers, "No user has spent anything this month.", [
      ["User", (row) => [userLink(row.user), " ", isSpent(row) && badge("Spent", "error")], "lead"],
      ["Tier", (row) => row.tier],
      ["Spent", (row) => dollars(row.spentUsd), "figure"],
      ["Budget", (row) => (row.budgetUsd ? dollars(row.budgetUsd) : "None"), "figure"],
    ]),
  );
}
