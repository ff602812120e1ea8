// The recorded runs: adding, listing, correcting and deleting them.

import { confirmFirst } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { button, chips, field, input } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { correctRun, deleteRun, listRuns } from "./api.js";
import { shortDate } from "./days.js";
import { askInDialog, attempt } from "./feedback.js";
import { readFinishTime, readRunKm } from "./parsing.js";
import { actions, card, hint, joined, linkButton } from "./parts.js";
import { shapeOf, workoutsOf } from "./plan.js";
import { notifyChange, refresh } from "./state.js";
import { clock, typedDistance } from "./units.js";
import { uploadPanel } from "./upload.js";
import { volumeChart } from "./volume-chart.js";
import { runFigures } from "./workout.js";

/** `#runs`, and `#runs/CURSOR` for older ones. @param {View} view */
export async function runsScreen({ activePlan, units, path: [cursor = ""], signal }) {
  const { activities, nextCursor } = await listRuns(cursor);
  signal.throwIfAborted();
  const rows = activities.map((run) => runRow(run, activePlan, units));
  const chart =
    activePlan && volumeChart(shapeOf(activePlan), units, { run: activePlan.doneKmByWeek });
  return h(
    "div",
    { class: "stack narrow" },
    h("h1", {}, t("nav.runs")),
    uploadPanel(t("upload.about")),
    chart && card(t("runs.against_plan"), chart),
    rows.length ? h("ul", { class: "card rows" }, rows) : hint(t("runs.empty")),
    actions(
      cursor && linkButton(t("runs.newest"), "#runs"),
      nextCursor && linkButton(t("runs.older"), `#runs/${nextCursor}`),
    ),
  );
}

/** @param {Run} run @param {SavedPlan | null} activePlan @param {Units} units */
function runRow(run, activePlan, units) {
  const id = activePlan?.progress.find((each) => each.activity?.id === run.id)?.workoutId;
  const workout = activePlan && workoutsOf(activePlan.plan).find((each) => each.id === id);
  const day = shortDate(run.day, { weekday: "short", year: "numeric" });
  const about = joined(day, run.isRace && t("week.race"), workout?.name);
  /** @param {"pen" | "bin"} glyph @param {string} verb */
  const look = (glyph, verb) => ({ kind: "quiet round", glyph, name: `${verb}: ${day}` });
  const erase = () =>
    confirmFirst(t("runs.delete_question"), joined(day, runFigures(run, units)), t("delete"), () =>
      attempt(() => changeRuns(deleteRun(run.id))),
    );
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("div", { class: "row-text" }, h("b", {}, runFigures(run, units)), hint(about)),
      button("", () => askForCorrection(run, units), look("pen", t("runs.correct"))),
      button("", erase, look("bin", t("delete"))),
    ),
  );
}

/** @param {Run} run @param {Units} units */
function askForCorrection(run, units) {
  const shown = {
    distance: typedDistance(run.distanceMeters / 1000, units, 2),
    time: run.durationSeconds ? clock(run.durationSeconds) : "",
  };
  const fields = [
    field(t("figure.distance"), input("distance", { value: shown.distance, dir: "auto" })),
    field(t("figure.time"), input("time", { value: shown.time })),
    chips(
      t("runs.kind"),
      "isRace",
      [
        ["", t("runs.training")],
        ["yes", t("week.race")],
      ],
      [run.isRace ? "yes" : ""],
    ),
  ];
  askInDialog(t("runs.correct"), fields, async ({ distance = "", time = "", isRace }) => {
    // A figure that was not touched keeps the decimals that the form does not show.
    const metres =
      distance === shown.distance ? run.distanceMeters : 1000 * readRunKm(distance, units);
    const typed = () => (time ? readFinishTime(time, metres / 1000, units) : 0);
    const seconds = time === shown.time ? run.durationSeconds : typed();
    const changes = { distanceMeters: metres, durationSeconds: seconds, isRace: Boolean(isRace) };
    await changeRuns(correctRun(run.id, changes));
  });
}

/** @param {Promise<unknown>} request */
async function changeRuns(request) {
  await request.finally(() => refresh().then(notifyChange));
}
