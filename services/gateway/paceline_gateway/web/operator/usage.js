// What was spent, and on what.

import { h } from "../shared/dom.js";
import { button, field, select } from "../shared/forms.js";
import { readSpend, readUsage } from "./api.js";
import { budgetCard, budgetNotices } from "./budget.js";
import { dayChart } from "./day-chart.js";
import { dayName, dollars, elapsed, percent, whole } from "./figures.js";
import { linkHere } from "./links.js";
import { card, cardHeading, filter, heading, linkButton, table, userLink } from "./parts.js";
import {
  addDays,
  daysOf,
  linkToPeriod,
  periodControls,
  periodIn,
  periodName,
  today,
} from "./period.js";
import { counted, titled } from "./words.js";

/** @typedef {import("./period.js").Period} Period */

/** @type {Record<string, string>} */
const GROUPINGS = {
  model_id: "Model",
  provider: "Provider",
  route: "Route",
  tier: "Tier",
  user: "User",
  day: "Day",
};
/** @type {Record<string, string>} */
const SUBGROUPINGS = { ...GROUPINGS, model: "Answered as", app_key: "App key" };
/** A shorter period is charted among the days around it, so that another can be picked. */
const FEWEST_BARS = 14;
const MOST_BARS = 366;

/** @type {import("./parts.js").Screen} */
export async function usageScreen({ query, reload }) {
  const [period, user] = [periodIn(query), query.get("user")];
  const asked = (query.get("by") ?? "")
    .split(",")
    .filter((each) => Object.hasOwn(SUBGROUPINGS, each));
  const by = asked.length ? [...new Set(asked)] : ["model_id"];
  const charted = chartedPeriod(period);
  const [daily, grouped, spend] = await Promise.all([
    readUsage({ by: "day", user, ...charted }),
    readUsage({ by: by.join(), user, ...period }),
    readSpend(),
  ]);
  const days = daysOf(charted).map((day) => ({
    day,
    row: daily.rows.find((row) => row.group.day === day),
    href: linkToPeriod({ from: day, to: day }),
    isChosen: period.from <= day && day <= period.to,
  }));
  return [
    heading(
      "Usage",
      [`${periodName(period)}, in UTC`, user && [", of ", h("code", {}, user)], "."].flat(),
      user && linkButton("All users", linkHere({ user: null })),
      button("Refresh", reload),
    ),
    budgetNotices(spend),
    periodControls(period),
    h(
      "div",
      { class: "four-up" },
      charts(grouped.total).map((chart) => dayChart(days, chart)),
    ),
    breakdownCard(grouped, by),
    repairsCard(grouped, by),
    spend.budgetUsd && budgetCard(spend),
  ];
}

/** @param {Period} period */
function chartedPeriod({ from, to }) {
  const { length } = daysOf({ from, to });
  if (length >= FEWEST_BARS) return { from: addDays(to, 1 - Math.min(length, MOST_BARS)), to };
  const later = addDays(to, Math.floor((FEWEST_BARS - length) / 2));
  const [last = to] = [later, today()].sort();
  return { from: addDays(last, 1 - FEWEST_BARS), to: last };
}

/** @param {UsageReport} report @param {string[]} by */
function breakdownCard({ rows, truncated }, by) {
  const [first = "", second = ""] = by;
  const choices = Object.entries(GROUPINGS).map(([name, text]) => ({
    text,
    href: linkHere({ by: name }),
    isChosen: name === first,
  }));
  const others = Object.entries(SUBGROUPINGS).filter(([name]) => name !== first);
  const thenBy = select("thenBy", [["", "Nothing"], ...others], second);
  thenBy.onchange = () =>
    location.assign(linkHere({ by: [first, thenBy.value].filter(Boolean).join() }));
  return card(
    cardHeading(
      "Breakdown",
      truncated ? `The first ${whole(rows.length)} rows.` : "",
      filter("Group by", choices),
      h("div", { class: "inline-form" }, field("Then by", thenBy)),
    ),
    table("Breakdown", rows, "No model was called in this period.", [
      ...by.map(groupColumn),
      ["Spend", (row) => dollars(row.costUsd), "figure"],
      ["Calls", (row) => whole(row.calls), "figure"],
      ["Failed", (row) => whole(row.failedCalls), "figure"],
      ["Fallback", (row) => percent(row.fallbackRate), "figure"],
      ["As written", (row) => percent(row.quality?.asWrittenShare ?? null), "figure"],
      ["Tokens in", (row) => whole(row.promptTokens), "figure"],
      ["Tokens out", (row) => whole(row.completionTokens), "figure"],
      ["Median", (row) => elapsed(row.latencyP50Ms), "figure"],
      ["95th pct", (row) => elapsed(row.latencyP95Ms), "figure"],
    ]),
  );
}

/** @param {UsageReport} report @param {string[]} by */
function repairsCard({ rows }, by) {
  const drafting = rows.flatMap(({ group, quality }) => (quality ? { group, ...quality } : []));
  /** @param {Quality} quality */
  const repairs = (quality) =>
    Object.entries(quality.repairs)
      .map(([kind, count]) => `${titled(kind)} ${whole(count)}`)
      .join(", ");
  return (
    drafting.length > 0 &&
    card(
      cardHeading("Sessions kept as written", "In completed plans. Code repaired the others."),
      table("Sessions kept as written", drafting, "", [
        ...by.map(groupColumn),
        ["Repairs", (row) => repairs(row) || "None", "wide"],
        ["Sessions", (row) => whole(row.sessions), "figure"],
        ["As written", (row) => percent(row.asWrittenShare), "figure"],
      ]),
    )
  );
}

/** @param {string} name @returns {import("./parts.js").Column<Pick<UsageRow, "group">>} */
function groupColumn(name) {
  /** @param {string} value */
  const cell = (value) => {
    if (name === "user") return userLink(value);
    if (name !== "day") return h("code", {}, value);
    return h("a", { href: linkToPeriod({ from: value, to: value }) }, dayName(value, "numeric"));
  };
  return [SUBGROUPINGS[name] ?? name, (row) => cell(row.group[name] ?? ""), "lead"];
}

/** @param {UsageRow} total @returns {Parameters<typeof dayChart>[1][]} */
function charts(total) {
  const unknown = total.callsOfUnknownCost
    ? `; ${counted(total.callsOfUnknownCost, "call")} of unknown cost`
    : "";
  return [
    {
      title: "Spend",
      total: dollars(total.costUsd),
      about: total.calls
        ? `${dollars(total.discardedUsd)} on discarded answers${unknown}`
        : "No calls",
      format: dollars,
      series: [
        { name: "Spent", tone: "teal", of: (row) => row.costUsd },
        { name: "Discarded", tone: "orange", of: (row) => row.discardedUsd },
      ],
    },
    {
      title: "Calls",
      total: whole(total.calls),
      about: `${whole(total.failedCalls)} failed`,
      format: whole,
      whole: true,
      series: [
        { name: "Calls", tone: "blue", of: (row) => row.calls },
        { name: "Failed", tone: "error", of: (row) => row.failedCalls },
      ],
    },
    {
      title: "Fallback rate",
      total: percent(total.fallbackRate),
      about: "Calls that went to a fallback model",
      format: percent,
      series: [{ name: "Fallback", tone: "orange", of: (row) => row.fallbackRate }],
    },
    {
      title: "Latency",
      total: elapsed(total.latencyP50Ms),
      about: `Median call; 95% within ${elapsed(total.latencyP95Ms)}`,
      format: elapsed,
      series: [
        { name: "95th percentile", tone: "pale-violet", of: (row) => row.latencyP95Ms },
        { name: "Median", tone: "violet", of: (row) => row.latencyP50Ms },
      ],
    },
  ];
}
