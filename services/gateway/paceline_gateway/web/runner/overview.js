// What a preview and a plan both show: the main figures, the chart, paces and warnings.

import { h } from "../shared/dom.js";
import { notice } from "../shared/forms.js";
import { titled } from "../shared/words.js";
import { clock, distance, KM_PER } from "./units.js";
import { volumeChart } from "./volume-chart.js";

const ZONES = ["easy", "marathon", "threshold", "interval", "repetition"];

/** @param {Preview} preview @param {Units} units @param {(weekNumber: number) => void} [onPick] */
export function overview(preview, units, onPick) {
  const { weeks, raceKm, predictedTimeSeconds: predicted } = preview;
  const training = weeks.map((week) => week.weeklyVolume - (week === weeks.at(-1) ? raceKm : 0));
  const total = weeks.reduce((sum, week) => sum + week.weeklyVolume, 0);
  const figures = [
    ["Weeks", weeks.length],
    ["Biggest week", distance(Math.max(...training), units)],
    ["Longest run", distance(Math.max(...weeks.map((week) => week.longRunKm)), units)],
    predicted
      ? ["Predicted time", clock(predicted)]
      : ["In all", `${Math.round(total / KM_PER[units])} ${units}`],
  ];
  const terms = figures.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return [h("dl", { class: "figures" }, terms), volumeChart(preview, units, onPick)];
}

/** @param {Outlook} outlook @param {Units} units */
export function paces(outlook, units) {
  const terms = ZONES.map((zone) => {
    const range = outlook.paces?.[zone];
    const ends = range && [range.minSecondsPerKm, range.maxSecondsPerKm];
    const text = ends?.map((seconds) => clock(seconds * KM_PER[units])).join("–");
    return (
      text && h("div", { class: `zone-${zone}` }, h("dt", {}, titled(zone)), h("dd", {}, text))
    );
  });
  return (
    outlook.paces &&
    h(
      "section",
      { class: "card stack tight" },
      h("h2", {}, "Your paces ", h("span", { class: "muted small" }, `min/${units}`)),
      h("dl", { class: "paces" }, terms),
    )
  );
}

/** @param {Outlook} outlook */
export function warnings(outlook) {
  const notices = outlook.warnings.map(({ code, message }) =>
    notice(code === "fitness_assumed" ? "info" : "warning", message),
  );
  return h("div", { class: "stack tight" }, notices);
}
