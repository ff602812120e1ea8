// Reads what an operator types. The limits are the server's, in words that fit a form.

import { Mistyped } from "../shared/forms.js";
import { span, whole } from "./figures.js";

const DAY = 86_400;
const UNITS = [
  { seconds: 1, typed: /^(s|secs?|seconds?)$/ },
  { seconds: 60, typed: /^(m|mins?|minutes?)$/ },
  { seconds: 3600, typed: /^(h|hrs?|hours?)$/ },
  { seconds: DAY, typed: /^(d|days?)$/ },
  { seconds: 7 * DAY, typed: /^(w|wks?|weeks?)$/ },
  { seconds: 30 * DAY, typed: /^(mo|months?)$/ },
  { seconds: 365 * DAY, typed: /^(y|yrs?|years?)$/ },
];
const MOST_COUNTED = 10 ** 12;
const MOST_DOLLARS = 10 ** 9;
const HIGHEST_PRICE = 10 ** 6;

/** Parses a duration into seconds. A number needs its unit. @param {string} text @param {number} mostDays */
export function readDuration(text, mostDays) {
  const [, figure = "", word = ""] = text.toLowerCase().match(/^([\d.,\s]+?)\s*([a-z]+)$/) ?? [];
  const unit = UNITS.find((each) => each.typed.test(word))?.seconds ?? 0;
  const seconds = Math.round(numberIn(figure) * unit);
  if (!(seconds > 0)) throw new Mistyped("Give a time with its unit, like 90 min, 1 h or 30 days.");
  if (seconds > mostDays * DAY) throw new Mistyped(`Give at most ${span(mostDays * DAY)}.`);
  return seconds;
}

/** @param {string} text */
export function readWindow(text) {
  return readDuration(text, 366);
}

/** @param {string} text */
export function readCount(text, least = 1, most = MOST_COUNTED) {
  const [, figure = "", thousands] = text.match(/^(.*?)\s*(k)?$/i) ?? [];
  const count = numberIn(figure) * (thousands ? 1000 : 1);
  if (!Number.isInteger(count) || count < least) {
    throw new Mistyped(`Give a whole number of ${whole(least)} or more.`);
  }
  return atMost(most, count);
}

/** @param {string} text */
export function readDollars(text) {
  const usd = numberIn(withoutCurrency(text));
  if (!(usd > 0)) throw new Mistyped("Give an amount above 0, like 25 or 1.50, or leave it empty.");
  return atMost(MOST_DOLLARS, usd);
}

/** Unlike a budget, a price can be 0, and often has three decimals. @param {string} text */
export function readPrice(text) {
  const amount = withoutCurrency(text).replace(/^(0|\d+(?=,\d{1,2}$)),/, "$1.");
  if (!/^(\d+\.?\d*|\.\d+)(e-\d+)?$/.test(amount)) {
    throw new Mistyped("Give dollars, such as 0.25, or 0 if it is free.");
  }
  return atMost(HIGHEST_PRICE, Number(amount));
}

/** @param {string} text */
export function readText(text, mostCharacters = 500) {
  const { length } = [...text];
  if (length <= mostCharacters) return text;
  throw new Mistyped(`Use at most ${whole(mostCharacters)} characters. This has ${whole(length)}.`);
}

/**
 * Reads a new catalog key or tier's name. To the server, case and separators make no other name.
 * @param {string} text @param {string[]} taken @param {string} ifTaken
 */
export function readNewName(text, taken, ifTaken) {
  /** @param {string} name */
  const plain = (name) => name.toUpperCase().replace(/[\s_-]+/g, "_");
  if (!/^\w[\w .-]{0,63}$/.test(text)) {
    throw new Mistyped("Use up to 64 letters, digits and underscores.");
  }
  if (taken.map(plain).includes(plain(text))) throw new Mistyped(ifTaken);
  return text.replace(/ +/g, "_");
}

/** @param {number} most @param {number} figure */
function atMost(most, figure) {
  if (figure > most) throw new Mistyped(`Give at most ${whole(most)}.`);
  return figure;
}

/** @param {string} text */
function withoutCurrency(text) {
  return text.replace(/^\$|(\$|usd)$/gi, "").trim();
}

/** Reads 1,000 and 1 000 as a thousand, and 1,50 as a decimal. @param {string} text */
function numberIn(text) {
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(text)) {
    throw new Mistyped("Thousands or a decimal? Write it like 1000 or 1.50.");
  }
  let plain = text.replace(",", ".");
  if (/^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text)) plain = text.replaceAll(",", "");
  else if (/^[1-9]\d{0,2}(\s\d{3})+(\.\d+)?$/.test(plain)) plain = plain.replace(/\s/g, "");
  else if (/\d\s+\d/.test(text)) throw new Mistyped("That is two numbers. Write it like 10.50.");
  return /^\d*\.?\d+$/.test(plain) ? Number(plain) : Number.NaN;
}
