// The runner's health, other races and days away, which a new plan and an adaptation both take.

import { h } from "../shared/dom.js";
import { button, chips, field, input, Mistyped, note } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { MOST_NOTE_CHARS } from "./marks.js";
import { readRunKm } from "./parsing.js";
import { distance } from "./units.js";

/** @typedef {import("../shared/forms.js").Texts} Texts */
/** @typedef {import("../shared/forms.js").Reading} Reading */

const RESTRICTIONS = ["no_speed", "no_hills", "no_consecutive_days", "easy_only"];
const CLEARED = "cleared";

/** @param {Texts} draft @param {Units} units */
export function personalFields(draft, units) {
  const injury = h("textarea", { name: "injury", rows: 2, dir: "auto" }, draft.injury);
  /** @type {import("../shared/forms.js").Choices} */
  const choices = [...RESTRICTIONS, CLEARED].map((each) => [each, t(`restriction.${each}`)]);
  const chosen = (draft.restrictions ?? "").split(",");
  /** @param {string} label @param {string} name */
  const date = (label, name) => field(label, input(name, { type: "date", value: draft[name] }));
  /** @param {string} name */
  const length = (name) => {
    const props = { value: draft[name], placeholder: distance(10, units), dir: "auto" };
    return field(t("figure.distance"), input(name, props));
  };
  return [
    field(t("form.injury"), injury, t("form.injury_note")),
    chips(t("form.restrictions"), "restrictions", choices, chosen, "checkbox"),
    rowList("otherRaces", t("form.add_race"), draft, (row) => [
      date(t("form.tune_up_day"), `${row}.date`),
      length(`${row}.distance`),
    ]),
    rowList("unavailable", t("form.add_away"), draft, (row) => [
      date(t("form.away_from"), `${row}.from`),
      date(t("form.away_to"), `${row}.to`),
    ]),
  ];
}

/** A field that is not used is undefined. @param {Reading} reading @param {Units} units */
export function readPersonal(reading, units) {
  const otherRaces = filledRows("otherRaces", reading.texts).map((row) => ({
    date: reading.required(`${row}.date`, readDay, t("form.needs_day")) ?? "",
    distanceKm:
      reading.required(`${row}.distance`, (x) => readRunKm(x, units), t("typed.distance")) ?? 0,
  }));
  const unavailable = filledRows("unavailable", reading.texts).map((row) => {
    const from = reading.required(`${row}.from`, readDay, t("form.needs_day")) ?? "";
    return { from, to: reading.optional(`${row}.to`, (text) => readLastDay(text, from)) ?? from };
  });
  return {
    injury: reading.optional("injury", readNote),
    restrictions: reading.optional("restrictions", readRestrictions),
    otherRaces: otherRaces.length ? otherRaces : undefined,
    unavailable: unavailable.length ? unavailable : undefined,
  };
}

/** Returns what the fields show for a request. @param {PlanRequest} request @returns {Texts} */
export function personalTexts({ injury = "", restrictions, otherRaces = [], unavailable = [] }) {
  const rows = [
    ...otherRaces.flatMap(({ date, distanceKm }, at) => [
      [`otherRaces.${at}.date`, date],
      [`otherRaces.${at}.distance`, `${distanceKm} km`],
    ]),
    ...unavailable.flatMap(({ from, to }, at) => [
      [`unavailable.${at}.from`, from],
      [`unavailable.${at}.to`, to],
    ]),
  ];
  const listed = restrictions?.join() || (restrictions && injury ? CLEARED : "");
  return { injury, restrictions: listed, ...Object.fromEntries(rows) };
}

/** @param {string} text */
export function readDay(text) {
  if (!/^20\d\d-\d\d-\d\d$/.test(text)) throw new Mistyped(t("form.check_year"));
  return text;
}

/** @param {string} text @param {Day} first */
function readLastDay(text, first) {
  if (readDay(text) < first) throw new Mistyped(t("form.ends_before_start"));
  return text;
}

/** @param {string} text */
function readNote(text) {
  if (text.length <= MOST_NOTE_CHARS) return text;
  throw new Mistyped(t("form.too_long", { most: MOST_NOTE_CHARS, typed: text.length }));
}

/** @param {string} text */
function readRestrictions(text) {
  if (text === CLEARED) return [];
  if (text.includes(CLEARED)) throw new Mistyped(t("form.cleared_or_restricted"));
  return text.split(",");
}

/** Returns the rows that have any text, such as `unavailable.2`. @param {string} name @param {Texts} texts */
function filledRows(name, texts) {
  const keys = Object.keys(texts).filter((key) => key.startsWith(`${name}.`) && texts[key]);
  return [...new Set(keys.map((key) => key.replace(/\.\w+$/, "")))];
}

/**
 * Rows that the runner adds and removes. With none, it is only a button.
 * @param {string} name @param {string} addLabel @param {Texts} draft
 * @param {(row: string) => HTMLElement[]} fieldsOf
 */
function rowList(name, addLabel, draft, fieldsOf) {
  const filled = filledRows(name, draft);
  let next = Math.max(0, ...filled.map((row) => Number(row.split(".")[1]) + 1));
  /** @param {string} row */
  function rowView(row) {
    const remove = () => {
      element.remove();
      add.focus();
      add.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const element = h(
      "div",
      { class: "form-row" },
      h("div", { class: "pairs" }, fieldsOf(row)),
      button(t("form.remove"), remove, { kind: "quiet", glyph: "cross" }),
    );
    return element;
  }
  function addRow() {
    const row = rowView(`${name}.${next++}`);
    add.before(row);
    row.querySelector("input")?.focus();
  }
  const add = button(addLabel, addRow, { glyph: "plus" });
  return h(
    "div",
    { class: "row-list", "data-field": name },
    note(name, ""),
    filled.map(rowView),
    add,
  );
}
