// A job's blocks, with each call placed in time.

import { h } from "../shared/dom.js";
import { dollars, elapsed, percent, whole } from "./figures.js";
import { badge, card, cardHeading, table } from "./parts.js";
import { counted, titled } from "./words.js";

const LEGEND = { teal: "Answered", orange: "Partly kept", error: "Nothing kept", blue: "Running" };

/** @param {JobHistory} job */
export function timeline({ createdAt, blocks, calls }) {
  // A job that joined an earlier generation has calls from before its own start.
  const from = Math.min(Date.parse(createdAt), ...calls.map((call) => Date.parse(call.startedAt)));
  const length = Math.max(1, ...calls.map((call) => endOf(call) - from));
  /** Each call has a lane of its own, so that short ones cannot cover each other. @param {JobCall} call */
  const lane = (call) =>
    h(
      "li",
      {},
      h("div", {}, outcomeBadge(call), h("code", {}, call.answeredBy ?? call.model)),
      h(
        "div",
        { class: "lane" },
        h("span", {
          class: `call ${toneOf(call)}`,
          "--from": (Date.parse(call.startedAt) - from) / length,
          "--length": (endOf(call) - Date.parse(call.startedAt)) / length,
        }),
      ),
    );
  // Blocks are erased with the plan, but their calls stay on the bill.
  const numbers = new Set([
    ...blocks.map((each) => each.number),
    ...calls.map((each) => each.block),
  ]);
  const groups = [...numbers]
    .sort((a, b) => a - b)
    .map((number) => {
      const own = calls.filter((call) => call.block === number);
      const block = blocks.find((each) => each.number === number);
      const weeks = block?.weeks ?? own.flatMap((call) => call.weeks);
      return h(
        "div",
        { class: "block" },
        h(
          "h3",
          {},
          `${new Set(weeks).size === 1 ? "Week" : "Weeks"} ${weekRange(weeks)} `,
          h("span", { class: "muted small" }, block ? stateOf(block) : counted(own.length, "call")),
        ),
        own.length > 0 && h("ol", { class: "lanes" }, own.map(lane)),
      );
    });
  const legend = Object.entries(LEGEND).map(([tone, name]) => h("span", { class: tone }, name));
  const scale = [0, 0.5, 1].map((share) => h("span", {}, share ? elapsed(share * length) : "0"));
  return card(
    cardHeading("Timeline", "", h("div", { class: "legend" }, legend)),
    groups.length ? groups : h("p", { class: "muted empty" }, "No blocks or calls are on record."),
    calls.length > 0 && h("div", { class: "spread scale" }, scale),
  );
}

/** @param {JobCall[]} calls */
export function callTable(calls) {
  return table("Calls", calls, "No call was made.", [
    ["Model", (call) => h("code", {}, call.answeredBy ?? call.model), "lead"],
    ["Provider", (call) => call.provider ?? "–"],
    ["Weeks", (call) => weekRange(call.weeks)],
    ["Outcome", outcomeBadge],
    ["Kept", (call) => percent(call.kept), "figure"],
    [
      "Took",
      (call) => elapsed(call.endedAt ? endOf(call) - Date.parse(call.startedAt) : null),
      "figure",
    ],
    ["Tokens out", (call) => whole(call.completionTokens), "figure"],
    ["Cost", (call) => dollars(call.costUsd), "figure"],
  ]);
}

/** @param {JobCall} call */
function outcomeBadge(call) {
  const status = (call.httpStatus ?? 0) >= 400 ? `, HTTP ${call.httpStatus}` : "";
  return badge(titled(call.outcome ?? "running") + status, toneOf(call));
}

/** @param {JobBlock} block */
function stateOf({ state, weeks, weeksSaved, takeovers }) {
  const saved = `${titled(state)}, ${weeksSaved.length} of ${weeks.length} saved`;
  return takeovers ? `${saved}, ${counted(takeovers, "takeover")}` : saved;
}

/** @param {JobCall} call */
function toneOf({ outcome, kept }) {
  if (outcome === null) return "blue";
  return outcome === "answered" ? "teal" : kept ? "orange" : "error";
}

/** @param {JobCall} call */
function endOf({ startedAt, endedAt }) {
  return Math.max(endedAt ? Date.parse(endedAt) : Date.now(), Date.parse(startedAt));
}

/** @param {number[]} weeks */
function weekRange(weeks) {
  const sorted = [...new Set(weeks)].sort((a, b) => a - b);
  const [first = 0, last = 0] = [sorted[0], sorted.at(-1)];
  return sorted.length > 1 && last - first === sorted.length - 1
    ? `${first}–${last}`
    : sorted.join(", ");
}
