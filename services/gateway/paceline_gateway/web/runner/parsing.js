// Parses times, paces and distances as people type them. A bare figure is in the runner's units.
// The command has its own parsers, and tests/vectors/parsing.json holds both to the same results.

import { Mistyped } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { clock, distance, KM_PER, pace } from "./units.js";

const MOST_KM = 250;
const METRES_PER_FOOT = 0.3048;
// Faster than this, figures such as 105 for a half are minutes, and not a time without its colon.
const FAST_AMATEUR_SECONDS_PER_KM = 210;

/** The words of the plans' languages, each under the English word that the patterns know. */
const TRANSLATIONS = Object.entries({
  h: "heures?|std|stunden?|horas?|or[ae]|uur|u|時間|小时|시간|ساعة|ساعات|س",
  min: "mn|minuten|minutos?|minuti|minuut|分钟|分|분|دقيقة|دقائق|د",
  s: "sek|sekunden?|secondes?|segundos?|秒|초|ثانية|ث",
  km: "kilom[eè]tres?|kilometern?|(?:k|qu)il[oóô]metros?|chilometr[oi]|公里|千米|キロ|킬로미터|كم",
  mi: "meilen?|millas?|milhas?|migli[ao]|mijl(?:en)?|milles?|マイル|英里|마일|ميل|أميال",
  week: "semaine|sem|semana|woche|settimana|週|周|주|أسبوع",
  per: "par|pro|por|a la|alla|al|au",
}).map(([word, others]) => ({
  word,
  pattern: new RegExp(`(?<!\\p{L})(?:${others})(?!\\p{L})`, "gu"),
}));

const UNIT = "(?:(k|kms?|kilomet(?:er|re)s?)|(mi|miles?|mpw))";
const FIGURE = "(\\d{1,6}(?:\\.\\d+)?)";
const WEEKLY = new RegExp(`^${FIGURE}${UNIT}?(?:(?:/|a|per)(?:w|wk|week))?$`);
const RUN = new RegExp(`^${FIGURE}(?:${UNIT}|(m|met(?:er|re)s))?$`);
const NAMED_KM = new Map([
  ["mile", 1.609],
  ["parkrun", 5],
  ...["half", "halfmarathon", "hm", "semi", "semimarathon"].map((name) => named(name, 21.1)),
  ...["marathon", "full", "fullmarathon"].map((name) => named(name, 42.195)),
]);
// Such as 10km, which is a distance and not a pace.
const FIGURE_AND_UNIT = new RegExp(`^[\\d.]+${UNIT}$`);
const PACE = new RegExp(
  `^(\\d{1,2})(?:(?:[:']|m|min)([0-5]\\d)(?:"|s)?|(\\.\\d+))?(?:mins?|minutes?)?(?:(?:/|per|a)?${UNIT})?$`,
);
const WITH_COLONS = /^((?:\d{1,2}:[0-5]\d|\d{1,3}):[0-5]\d)(?:(h|hrs?|hours?)|(mins?|minutes?))?$/;
// The last unit may be left out, as in 1h45 and 22m30.
const WITH_UNITS =
  /^(?:(\d{1,2}(?:\.\d|\.[27]5)?)(?:h|hrs?|hours?))?(?:(\d{1,4})(?:m|mins?|minutes?|'|$))?(?:(\d{1,6})(?:s|secs?|seconds?|")?)?$/;

/** @param {string} text @param {Units} units */
export function readWeeklyKm(text, units) {
  const [, figure, inKm, inMiles] = withoutSpaces(text).match(WEEKLY) ?? [];
  if (!figure) throw new Mistyped(t("typed.distance"));
  const km = Number(figure) * KM_PER[inKm ? "km" : inMiles ? "mi" : units];
  return Number(withinLimit(km, MOST_KM, units).toFixed(2));
}

/** Reads the length of one run or race. @param {string} text @param {Units} units */
export function readRunKm(text, units, mostKm = MOST_KM) {
  const word = withoutSpaces(text);
  const [, figure, inKm, inMiles, inMetres] = word.match(RUN) ?? [];
  // Nobody means 5000 km.
  const isMetres = inMetres || (word === figure && Number(figure) >= 1000);
  const unit = isMetres ? 0.001 : KM_PER[inKm ? "km" : inMiles ? "mi" : units];
  const km = NAMED_KM.get(word.replace(/[-_]/g, "")) ?? Number(figure) * unit;
  if (!km) throw new Mistyped(t("typed.distance"));
  return Number(withinLimit(km, mostKm, units).toFixed(3));
}

/** A bare figure is in feet for a runner who uses miles. @param {string} text @param {Units} units */
export function readClimbMetres(text, units) {
  const word = normalized(text).replace(/(?<=\d)[\s.,'](?=\d{3}(?!\d))|\s/g, "");
  const [, figure, inMetres, inFeet] = word.match(/^(\d{1,6})(?:(m)|(ft|feet))?$/) ?? [];
  if (!figure) throw new Mistyped(t("typed.climb"));
  const isInFeet = inFeet || (!inMetres && units === "mi");
  return Math.round(Number(figure) * (isInFeet ? METRES_PER_FOOT : 1));
}

/** @param {string} text */
export function readAge(text) {
  const age = Number(normalized(text).match(/^(\d{1,3})\s*\p{L}*$/u)?.[1]);
  if (!(age >= 5 && age <= 120)) throw new Mistyped(t("typed.age"));
  return age;
}

/** Returns decimal minutes per km. @param {string} text @param {Units} units */
export function readPace(text, units) {
  const word = timeWord(text);
  const [, whole, seconds = "0", decimals = "", inKm, inMiles] = word.match(PACE) ?? [];
  if (!whole || FIGURE_AND_UNIT.test(word)) throw new Mistyped(t("typed.pace"));
  if (/^\.(?!00)[0-5]\d$/.test(decimals)) {
    throw new Mistyped(t("typed.pace_or_decimal", { pace: `${whole}:${decimals.slice(1)}` }));
  }
  const typed = Number(whole + decimals) + Number(seconds) / 60;
  const minutes = typed / KM_PER[inKm ? "km" : inMiles ? "mi" : units];
  if (minutes < 2.5 || minutes > 15) {
    const range = { fastest: pace(150, units), slowest: pace(900, units) };
    throw new Mistyped(t("typed.pace_range", range));
  }
  return Number(minutes.toFixed(4));
}

/**
 * Returns seconds. The distance decides whether 1:45 is in hours or in minutes.
 * @param {string} text @param {number} km @param {Units} units
 */
export function readFinishTime(text, km, units) {
  const word = timeWord(text).replace(/^(sub-?|under)/, "");
  const readings = durations(word);
  if (!readings.length) throw new Mistyped(t("typed.time"));
  // From faster than any world record to a slow walk. Two readings never both fit.
  const likely = readings.find((seconds) => seconds >= 120 * km && seconds <= 1800 * km);
  // A phone's number pad has no colon, so 150 may stand for 1:50.
  const withColons = word.replace(/^(\d{1,2})([0-5]\d)$/, "$1:$2");
  const other = (withColons === word ? [] : durations(withColons)).find(
    (seconds) => seconds >= FAST_AMATEUR_SECONDS_PER_KM * km && seconds <= 1800 * km,
  );
  if (likely && other) {
    throw new Mistyped(t("typed.time_or_figure", { one: clock(other), other: clock(likely) }));
  }
  if (!likely) throw new Mistyped(t("typed.unlikely_time", { distance: distance(km, units) }));
  return Math.round(likely);
}

/** @param {string} text */
export function readMinutes(text) {
  // Minutes are the default, and "1:30 min" can only mean an hour and a half.
  const word = timeWord(text).replace(/([\dh])(m|mins?|minutes?)$/, "$1");
  const readings = /^\d+$/.test(word) ? [60 * Number(word)] : durations(word);
  const seconds = readings.find((each) => each >= 15 * 60 && each <= 24 * 3600);
  if (!seconds) throw new Mistyped(t("typed.minutes"));
  return Math.round(seconds / 60);
}

/** @param {number} km @param {number} mostKm @param {Units} units */
function withinLimit(km, mostKm, units) {
  if (km > mostKm) throw new Mistyped(t("typed.at_most", { most: distance(mostKm, units) }));
  return km;
}

/** @param {string} name @param {number} km @returns {[string, number]} */
function named(name, km) {
  return [name, km];
}

/** Returns each number of seconds that the word may mean. @param {string} word */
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
  return withoutSpaces(normalized(text).replace(/(\d)\s+(?=\d)/g, "$1:"));
}

/** @param {string} text */
function withoutSpaces(text) {
  return normalized(text).replace(/\s/g, "").replaceAll(",", ".");
}

/** Returns lower case, with English units, and any keyboard's digits and quotes in ASCII. */
function normalized(/** @type {string} */ text) {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Nd}/gu, asciiDigit)
    .replace(/[’′]/g, "'")
    .replace(/''|”/g, '"');
  return TRANSLATIONS.reduce((each, { word, pattern }) => each.replace(pattern, word), plain);
}

/** Unicode keeps each script's digits in a row, from 0 to 9. @param {string} digit */
function asciiDigit(digit) {
  const code = digit.codePointAt(0) ?? 0;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first -= 1;
  return String((code - first) % 10);
}
