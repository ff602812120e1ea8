// Figures as an operator reads them. What is not known shows as a dash, never as 0.

import { counted } from "./words.js";

const UNKNOWN = "–";
const UNITS = Object.entries({ day: 86_400, hour: 3600, minute: 60 });

/** Formats dollars, with more digits for a small amount. @param {number | null} usd */
export function dollars(usd) {
  if (usd === null) return UNKNOWN;
  if (usd > 0 && usd < 0.1) return `$${usd.toLocaleString("en", { maximumSignificantDigits: 2 })}`;
  return usd.toLocaleString("en", { style: "currency", currency: "USD" });
}

/** @param {number | null} count */
export function whole(count) {
  return count === null ? UNKNOWN : count.toLocaleString("en");
}

/** @param {number | null} share */
export function percent(share) {
  return share === null ? UNKNOWN : `${Number((100 * share).toFixed(1))}%`;
}

/** @param {number | null} ms */
export function elapsed(ms) {
  if (ms === null) return UNKNOWN;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000
    ? `${Number((ms / 1000).toFixed(1))} s`
    : `${whole(Math.round(ms / 60_000))} min`;
}

/** Formats a time in the browser's time zone. @param {string | number} when */
export function dateAndTime(when) {
  return new Date(when).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

/** Formats a day such as 2027-01-31. @param {string} day @param {"numeric"} [year] */
export function dayName(day, year) {
  const parts = /** @type {const} */ ({ day: "numeric", month: "short", year, timeZone: "UTC" });
  return new Date(day).toLocaleDateString("en-GB", parts);
}

/** Formats a duration in the largest unit that divides it. @param {number} seconds */
export function span(seconds) {
  const [noun, length] = UNITS.find(([, each]) => seconds % each === 0) ?? ["second", 1];
  return counted(seconds / length, noun);
}

/** Formats a price or a budget with all its digits. @param {number} usd */
export function exactDollars(usd) {
  const text = usd.toFixed(8).replace(/0{1,6}$/, "");
  // Typed back in, 1.125 could be a thousand and more.
  return `$${text.replace(/^[1-9]\d{0,2}\.\d{3}$/, "$&0")}`;
}
