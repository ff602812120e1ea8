// Times, paces and distances as people type them. A bare figure is in the runner's units.

import { Mistyped } from "../shared/forms.js";
import { distance, KM_PER, pace } from "./units.js";

const UNIT = "(?:(k|kms?|kilomet(?:er|re)s?)|(mi|miles?|mpw))";
const DISTANCE = new RegExp(`^(\\d{1,6}(?:\\.\\d{1,3})?)${UNIT}?(?:(?:/|a|per)(?:w|wk|week))?$`);
const PACE = new RegExp(
  `^(\\d{1,2})(?:(?:[:'’′]|m|min)([0-5]\\d)(?:"|''|”|″|s)?|(\\.\\d+))?(?:mins?|minutes?)?(?:(?:/|per|a)?${UNIT})?$`,
);
const WITH_COLONS = /^((?:\d{1,2}:[0-5]\d|\d{1,3}):[0-5]\d)(?:(h|hrs?|hours?)|(mins?|minutes?))?$/;
// The last unit may be left out, as in 1h45 and 22m30.
const WITH_UNITS =
  /^(?:(\d{1,2}(?:\.\d|\.[27]5)?)(?:h|hrs?|hours?))?(?:(\d{1,4})(?:m|mins?|minutes?|['’]|$))?(?:(\d{1,6})(?:s|secs?|seconds?|["”])?)?$/;

/** @param {string} text @param {Units} units @param {number} mostKm */
export function readKm(text, units, mostKm) {
  const [, figure, inKm, inMiles] = squeezed(text).match(DISTANCE) ?? [];
  if (!figure) throw new Mistyped("Give a distance like 30, 30 km or 20 mi.");
  const km = Number(figure) * KM_PER[inKm ? "km" : inMiles ? "mi" : units];
  if (km > mostKm) throw new Mistyped(`Give at most ${distance(mostKm, units)}.`);
  return Number(km.toFixed(2));
}

/** In decimal minutes per km. @param {string} text @param {Units} units */
export function readPace(text, units) {
  const [, whole, seconds = "0", decimals = "", inKm, inMiles] = timeWord(text).match(PACE) ?? [];
  if (!whole) throw new Mistyped("Give a pace like 5:30, 5:30/km or 8:50/mi.");
  if (/^\.(?!00)[0-5]\d$/.test(decimals)) {
    throw new Mistyped(`Seconds or a decimal? For seconds, write ${whole}:${decimals.slice(1)}.`);
  }
  const typed = Number(whole + decimals) + Number(seconds) / 60;
  const minutes = typed / KM_PER[inKm ? "km" : inMiles ? "mi" : units];
  // The server would ignore such a pace without a word.
  if (minutes < 2.5 || minutes > 15) {
    throw new Mistyped(`Give a pace between ${pace(150, units)} and ${pace(900, units)}.`);
  }
  return Number(minutes.toFixed(4));
}

/**
 * In seconds. The distance settles whether 1:45 is in hours or in minutes.
 * @param {string} text @param {number} km @param {Units} units
 */
export function readFinishTime(text, km, units) {
  const readings = durations(timeWord(text).replace(/^(sub-?|under)/, ""));
  if (!readings.length) throw new Mistyped("Give a time like 1:45, 1h45, 1:45:30 or 25:00.");
  // From beyond any world record to a slow walk: too narrow for two readings to fit.
  const likely = readings.find((seconds) => seconds >= 120 * km && seconds <= 1800 * km);
  if (!likely) throw new Mistyped(`That is not a likely time for ${distance(km, units)}.`);
  return Math.round(likely);
}

/** @param {string} text */
export function readMinutes(text) {
  const word = timeWord(text);
  const readings = /^\d+$/.test(word) ? [60 * Number(word)] : durations(word);
  const seconds = readings.find((each) => each >= 15 * 60 && each <= 24 * 3600);
  if (!seconds) throw new Mistyped("Give 15 minutes or more, like 45 or 1h15.");
  return Math.round(seconds / 60);
}

/** Every reading of the word, in seconds. @param {string} word */
function durations(word) {
  const [, clock, inHours, inMinutes] = word.match(WITH_COLONS) ?? [];
  if (clock) {
    const parts = clock.split(":").map(Number);
    const seconds = parts.reduce((sum, part) => 60 * sum + part);
    if (parts.length === 3 || inMinutes) return [seconds];
    return inHours ? [60 * seconds] : [seconds, 60 * seconds];
  }
  if (/^\d{1,6}$/.test(word)) return [3600, 60, 1].map((unit) => unit * Number(word));
  const [found, hours = 0, minutes = 0, seconds = 0] = word.match(WITH_UNITS) ?? [];
  return found ? [3600 * Number(hours) + 60 * Number(minutes) + Number(seconds)] : [];
}

/** A space between figures stands for a colon: `1 45` is not 145. @param {string} text */
function timeWord(text) {
  return squeezed(text.normalize("NFKC").replace(/(\d)\s+(?=\d)/g, "$1:"));
}

/** @param {string} text */
function squeezed(text) {
  // Some keyboards type full-width digits and colons.
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s/g, "")
    .replaceAll(",", ".")
    .replace("′′", '"');
}
