// The models to choose from, and their prices.

import { confirmFirst } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { button, chips, field, input } from "../shared/forms.js";
import { deleteModel, readCatalog, setModel } from "./api.js";
import { exactDollars } from "./figures.js";
import { readCount, readNewName, readPrice, readText } from "./parsing.js";
import { badge, card, detail, heading, table } from "./parts.js";
import { modelName, problemBadge } from "./problems.js";
import { attempt, showSavingDialog } from "./saving.js";

const PRICE_HINT = "Dollars a million tokens. Empty is the list price";
const SMALLEST_CONTEXT = 1024;
const LARGEST_CONTEXT = 10 ** 9;

/** @type {import("./parts.js").Screen} */
export async function catalogScreen({ reload }) {
  const { entries } = await readCatalog();
  const takenKeys = entries.map((entry) => entry.key);
  const add = () => showModelDialog(null, takenKeys, reload);
  /** @param {CatalogEntry} entry */
  const name = ({ key, model }) => [
    h("b", {}, model.displayName),
    " ",
    model.requiresQuota && badge("Premium", "violet"),
    detail(h("code", {}, key)),
  ];
  /** @param {CatalogEntry} entry */
  const id = ({ model, problem }) => [
    h("code", {}, modelName({ provider: model.provider ?? "default", model: model.modelId })),
    " ",
    problemBadge(problem),
  ];
  return [
    heading(
      "Catalog",
      "Prices are in dollars for a million tokens. Premium models are rationed.",
      button("Add a model", add, { glyph: "plus" }),
    ),
    card(
      table("Catalog", entries, "", [
        ["Name", name, "lead"],
        ["Provider's id", id, "wide status"],
        ["Price", priceSource],
        ["Input", ({ price }) => (price ? exactDollars(price.inputUsdPerMillion) : "–"), "figure"],
        [
          "Output",
          ({ price }) => (price ? exactDollars(price.outputUsdPerMillion) : "–"),
          "figure",
        ],
        ["Actions", (entry) => controls(entry, reload), "controls"],
      ]),
    ),
  ];
}

/** @param {CatalogEntry} entry */
function priceSource({ model, price }) {
  if (!price) return badge("No price", "warning");
  return (model.inputUsdPerMillion ?? model.outputUsdPerMillion) === undefined ? "Listed" : "Yours";
}

/** @param {CatalogEntry} entry @param {() => Promise<void>} reload */
function controls(entry, reload) {
  const { key, model, builtIn } = entry;
  /** @param {string} verb @param {() => unknown} act */
  const control = (verb, act) => button(verb, act, { kind: "quiet", name: `${verb} ${key}` });
  /** @param {string} verb @param {string} text @param {() => Promise<Done>} act */
  const confirmed = (verb, text, act) =>
    control(verb, () => confirmFirst(`${verb} ${key}?`, text, verb, () => attempt(act, reload)));
  const ifDeleted =
    "It leaves every route's list. A request type that is mapped to it gets a built-in stand-in.";
  return [
    !builtIn && confirmed("Delete", ifDeleted, () => deleteModel(key)),
    builtIn &&
      JSON.stringify(model) !== JSON.stringify(builtIn) &&
      confirmed("Restore", "Your edits of this model are dropped.", () => setModel(key, builtIn)),
    control("Edit", () => showModelDialog(entry, [], reload)),
  ];
}

/** @param {CatalogEntry | null} entry @param {string[]} takenKeys @param {() => Promise<void>} reload */
function showModelDialog(entry, takenKeys, reload) {
  const model = entry?.model;
  /** @param {string} label @param {keyof Model} name */
  const modelField = (label, name, hint = "", placeholder = "") =>
    field(label, input(name, { value: model?.[name]?.toString(), placeholder }), hint);
  const fields = [
    !entry && field("Key", input("key", { placeholder: "MY_MODEL" })),
    modelField("Provider's id", "modelId", "", "vendor/model-name"),
    modelField("Name", "displayName"),
    modelField("Description", "description"),
    h(
      "div",
      { class: "pairs" },
      modelField("Served by", "provider", "A provider. Empty is the default one"),
      modelField("Context, in tokens", "contextTokens", "Optional"),
      modelField("Input price", "inputUsdPerMillion", PRICE_HINT),
      modelField("Output price", "outputUsdPerMillion", PRICE_HINT),
    ),
    chips("Kind", "requiresQuota", Object.entries({ no: "Standard", yes: "Premium" }), [
      model?.requiresQuota ? "yes" : "no",
    ]),
  ];
  /** @param {string} text */
  const readKey = (text) => readNewName(text, takenKeys, "A model has this key. Edit it instead.");
  showSavingDialog({
    title: entry ? `Edit ${entry.key}` : "Add a model",
    fields,
    read: (reading) => ({
      key: entry?.key ?? reading.required("key", readKey, "Give the model a key.") ?? "",
      modelId:
        reading.required("modelId", String, "Give the id that the provider knows it by.") ?? "",
      displayName: reading.required("displayName", readText, "Give the model a name.") ?? "",
      description: reading.optional("description", readText) ?? "",
      requiresQuota: reading.texts.requiresQuota === "yes",
      provider: reading.optional("provider", String),
      contextTokens: reading.optional("contextTokens", (text) =>
        readCount(text, SMALLEST_CONTEXT, LARGEST_CONTEXT),
      ),
      inputUsdPerMillion: reading.optional("inputUsdPerMillion", readPrice),
      outputUsdPerMillion: reading.optional("outputUsdPerMillion", readPrice),
    }),
    save: ({ key, ...edited }) => setModel(key, edited),
    reload,
  });
}
