import { axis } from "../shared/axis.js";
import { fill, h } from "../shared/dom.js";

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {string} tone The class that colours it.
 * @property {(row: UsageRow) => number | null} of
 */

/**
 * A card with a total and a bar for each day. A later series is drawn over an earlier one.
 * @param {{day: string, row: UsageRow | undefined}[]} days
 * @param {object} chart
 * @param {string} chart.title
 * @param {string} chart.total
 * @param {string} chart.about
 * @param {Series[]} chart.series
 * @param {(value: number | null) => string} chart.format
 * @param {boolean} [chart.whole]
 */
export function dayChart(days, { title, total, about, series, format, whole }) {
  const values = days.flatMap(({ row }) => series.map((each) => (row && each.of(row)) ?? 0));
  const { top, lines } = axis(Math.max(...values), (value) => (value ? format(value) : "0"), {
    steps: 3,
    whole,
  });
  const readout = h("p", { class: "muted small" }, about);
  const columns = days.map(({ day, row }) => {
    const words = row
      ? series.map((each) => `${each.name} ${format(each.of(row))}`).join(", ")
      : "no calls";
    const bars = series.map((each) => {
      const value = row && each.of(row);
      return value ? h("i", { class: each.tone, "--share": value / top }) : null;
    });
    return h(
      "div",
      { class: "slot", onpointerenter: () => fill(readout, `${dayName(day)}: ${words}`) },
      bars,
    );
  });
  const ends = [days[0], days.at(-1)].map((each) => h("span", {}, each && dayName(each.day)));
  const legend = series.map((each) => h("span", { class: each.tone }, each.name));
  return h(
    "section",
    { class: "card day-chart", "aria-label": title },
    h(
      "div",
      { class: "spread" },
      h("h2", {}, title),
      h("div", { class: "legend" }, series.length > 1 && legend),
    ),
    h("p", { class: "total" }, total),
    readout,
    h(
      "div",
      {
        class: "slots",
        role: "img",
        "aria-label": `${title} by day. The table below has the figures.`,
        onpointerleave: () => fill(readout, about),
      },
      lines,
      columns,
    ),
    h("div", { class: "spread ends" }, ends),
  );
}

/** @param {string} day */
function dayName(day) {
  return new Date(day).toLocaleDateString("en-GB", {
    day: "numeric",
    month: "short",
    timeZone: "UTC",
  });
}
