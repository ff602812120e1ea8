// Rewrites the distances and paces in a plan's sentences, so that a screen or a file has one unit.

import { loadCatalog } from "../shared/messages.js";
import { supportedLanguage } from "./preferences.js";
import { clock, KM_PER } from "./units.js";

/** @typedef {import("../shared/messages.js").Catalog} Catalog */

const SENTENCES = new Set(["description", "notes", "message", "assessment", "adjustments"]);
const NUMBER = "\\d+(?:[.,]\\d+)?";
const CLOCK = "\\d+:\\d\\d";

/**
 * Names stay as they are, because a race is known by its distance.
 * @param {SavedPlan} savedPlan @param {Units} units @returns {Promise<SavedPlan>}
 */
export async function planInUnits(savedPlan, units) {
  const summary = await sentenceInUnits(savedPlan.summary, units);
  // It is loaded before it is needed, so that the units can be switched with no network.
  const catalog = await loadCatalog(supportedLanguage(savedPlan.plan.language) || "en");
  if (savedPlan.plan.units === units) return { ...savedPlan, summary };
  const convert = converter(catalog, units);
  const converted = JSON.parse(JSON.stringify(savedPlan), (key, value) =>
    SENTENCES.has(key) && typeof value === "string" ? convert(value) : value,
  );
  return { ...converted, summary, plan: { ...converted.plan, units } };
}

/** For a sentence of the server's in the runner's language. @param {string} text @param {Units} units */
export async function sentenceInUnits(text, units) {
  return converter(await loadCatalog(document.documentElement.lang), units)(text);
}

/** @param {Catalog} catalog @param {Units} to @returns {(text: string) => string} */
function converter(catalog, to) {
  const from = to === "km" ? "mi" : "km";
  const ratio = KM_PER[from] / KM_PER[to];
  const distances = pattern(catalog.forms(`unit.${from}`), NUMBER);
  const paces = pattern(catalog.forms(`pace.${from}`), CLOCK);
  /** @param {string} figure */
  const length = (figure) => Number(figure.replace(",", ".")) * ratio;
  /** @param {string} figure */
  const time = (figure) => {
    const [minutes = 0, seconds = 0] = figure.split(":").map(Number);
    return clock((60 * minutes + seconds) / ratio);
  };
  return (text) =>
    text
      .replace(paces, (_, low, dash, high) => {
        const start = low ? time(low) + dash : "";
        return start + catalog.text(`pace.${to}`, { pace: time(high) });
      })
      .replace(distances, (_, low, dash, high) => {
        const start = low ? catalog.number(length(low)) + dash : "";
        return start + catalog.text(`unit.${to}`, { n: length(high) });
      });
}

/**
 * Matches a figure, or a range of two, and the unit that follows it in any of the forms.
 * @param {string[]} forms Such as `{n} km`. @param {string} figure
 */
function pattern(forms, figure) {
  const units = forms.map((form) => form.replace(/\{\w+\}/, "").trim());
  // The look-ahead keeps `mi` from matching the start of `min`.
  const unit = `\\s?(?:${units.join("|")})(?![\\p{sc=Latin}\\p{sc=Arabic}])`;
  return new RegExp(`(?:(${figure})(\\s?[-–]\\s?))?(${figure})${unit}`, "gu");
}
