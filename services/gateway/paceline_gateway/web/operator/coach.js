// The operator's own words for the coach.

import { h } from "../shared/dom.js";
import { field } from "../shared/forms.js";
import { readConfig, setConfig } from "./api.js";
import { whole } from "./figures.js";
import { readText } from "./parsing.js";
import { card, heading } from "./parts.js";
import { settingsForm } from "./saving.js";

/** @type {Record<string, {label: string, about: string, most: number, rows: number}>} */
const TEXTS = {
  persona: { label: "Persona", about: "How the coach speaks", most: 1000, rows: 4 },
  philosophy: { label: "Philosophy", about: "How it likes to train runners", most: 2000, rows: 7 },
};

/** @type {import("./parts.js").Screen} */
export async function coachScreen({ reload }) {
  const { coaching } = await readConfig();
  const fields = Object.entries(TEXTS).map(([name, { label, about, most, rows }]) =>
    field(
      label,
      h("textarea", { name, rows, dir: "auto" }, coaching[name]),
      `${about}, in up to ${whole(most)} characters`,
    ),
  );
  return [
    heading("Coach", "These texts go into every prompt, and override no safety rule."),
    card(
      settingsForm({
        noun: "texts",
        fields,
        read: (reading, name) =>
          reading.optional(name, (text) => readText(text, TEXTS[name]?.most)) ?? "",
        save: (changes) => setConfig("coaching", changes),
        reload,
      }),
    ),
  ];
}
