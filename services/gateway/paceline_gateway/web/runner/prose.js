// A model's answer as paragraphs, lists and bold text. Links, images and HTML stay as typed.

import { h } from "../shared/dom.js";

const ITEM = /^\s*(?:[-*•]|(\d{1,3})[.)])\s+(.*)$/;

/** @param {string} text */
export function prose(text) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  for (const line of text.split("\n").filter((each) => each.trim())) {
    const [isItem, number, rest = ""] = line.match(ITEM) ?? [];
    if (!isItem) {
      blocks.push(h("p", { dir: "auto" }, emphasised(line.replace(/^#{1,6}\s+(.+)$/, "**$1**"))));
      continue;
    }
    const tag = number ? "ol" : "ul";
    if (blocks.at(-1)?.localName !== tag) blocks.push(h(tag, { dir: "auto" }));
    blocks.at(-1)?.append(h("li", { value: number }, emphasised(rest)));
  }
  return blocks;
}

/** @param {string} line */
function emphasised(line) {
  return line.split(/\*\*(.+?)\*\*/).map((part, at) => (at % 2 ? h("b", {}, part) : part));
}
