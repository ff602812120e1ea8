import { axis } from "../shared/axis.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { titled } from "../shared/words.js";
import { addDays, shortDate, today, weekNumberOf } from "./days.js";
import { distance, KM_PER } from "./units.js";

/**
 * A bar for each week. Picking one is a shortcut for a pointer: the list of weeks has the same.
 * @param {Shape} shape @param {Units} units @param {(weekNumber: number) => void} [onPick]
 */
export function volumeChart({ weeks, startDate, raceKm }, units, onPick) {
  const most = Math.max(...weeks.map((week) => week.weeklyVolume));
  const { top, lines } = axis(most / KM_PER[units], String, { steps: 6, whole: true });
  const current = weekNumberOf(today(), startDate);
  const title = `Weekly distance in ${units === "km" ? "kilometres" : "miles"}`;
  const readout = h("p", { class: "muted small" }, title);

  /** @param {Shape["weeks"][number]} week */
  function column({ weekNumber, phase, lighter, weeklyVolume }) {
    const race = weekNumber === weeks.length ? raceKm : 0;
    const from = shortDate(addDays(startDate, 7 * (weekNumber - 1)));
    const kind = race ? "race" : lighter ? `${phase}, lighter` : phase;
    const words = `Week ${weekNumber} · ${from} · ${distance(weeklyVolume, units)} · ${kind}`;
    return h(
      "div",
      {
        class: `column phase-${phase}${weekNumber === current ? " current" : ""}`,
        onpointerenter: () => fill(readout, words),
        onclick: () => onPick?.(weekNumber),
      },
      h(
        "div",
        { class: lighter ? "bar lighter" : "bar", "--share": weeklyVolume / KM_PER[units] / top },
        race > 0 && h("div", { class: "race-part", "--share": race / weeklyVolume }, icon("flag")),
      ),
      h("span", { class: "tick" }, weekNumber),
    );
  }

  const spoken = weeks.map((week) => Math.round(week.weeklyVolume / KM_PER[units])).join(", ");
  const phases = [...new Set(weeks.map((week) => week.phase))];
  return h(
    "figure",
    { class: `volume${weeks.length > 16 ? " many" : ""}${onPick ? " pickable" : ""}` },
    readout,
    h(
      "div",
      {
        class: "plot",
        role: "img",
        "aria-label": `${title}: ${spoken}`,
        onpointerleave: () => fill(readout, title),
      },
      lines,
      weeks.map(column),
    ),
    h(
      "figcaption",
      { class: "legend" },
      phases.map((phase) => h("span", { class: `phase-${phase}` }, titled(phase))),
      weeks.some((week) => week.lighter) && h("span", { class: "lighter" }, "Lighter week"),
      h("span", { class: "phase-race" }, "Race"),
    ),
  );
}
