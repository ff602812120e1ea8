// English wording. The operator's page is not translated.

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** `long_run` becomes `Long run`. @param {string} keyword */
export function titled(keyword) {
  return keyword.charAt(0).toUpperCase() + keyword.slice(1).toLowerCase().replaceAll("_", " ");
}
