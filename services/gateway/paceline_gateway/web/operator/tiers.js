// Groups of users that have limits and models of their own.

import { confirmFirst } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { button, field, input, select } from "../shared/forms.js";
import { deleteTier, readConfig, setTier } from "./api.js";
import { exactDollars, span, whole } from "./figures.js";
import { modelList } from "./model-list.js";
import { readCount, readDollars, readNewName, readWindow } from "./parsing.js";
import { card, cardHeading, factList, figureList, heading } from "./parts.js";
import { attempt, showSavingDialog } from "./saving.js";

/** @type {({name: Exclude<keyof Tier, "routes">, label: string} & import("./limits.js").Kind)[]} */
const SETTINGS = [
  { name: "userLimit", label: "Requests per user", read: readCount, show: whole },
  { name: "userWindow", label: "User window", read: readWindow, show: span },
  { name: "userMonthlyUsd", label: "Each user, a month", read: readDollars, show: exactDollars },
  { name: "premiumUses", label: "Premium uses", read: (text) => readCount(text, 0), show: whole },
];

/** @type {import("./parts.js").Screen} */
export async function tiersScreen({ reload }) {
  const config = await readConfig();
  const cards = Object.keys(config.tiers).map((name) => tierCard(name, config, reload));
  const ifEmpty = "There is no tier, so all users have the service's own limits and models.";
  return [
    heading(
      "Tiers",
      "A user has the tier that you assign, or that their token claims, or else the tier default.",
      button("Add a tier", () => showTierDialog("", config, reload), { glyph: "plus" }),
    ),
    cards.length ? cards : card(h("p", { class: "muted empty" }, ifEmpty)),
  ];
}

/** @param {string} name @param {Config} config @param {() => Promise<void>} reload */
function tierCard(name, config, reload) {
  const tier = config.tiers[name] ?? {};
  const figures = SETTINGS.map((setting) => {
    const own = tier[setting.name] ?? null;
    const inherited = [serviceValue(setting, config), h("small", {}, " inherited")];
    return [setting.label, own === null ? inherited : setting.show(own)];
  });
  const lists = Object.entries(tier.routes ?? {}).map(([route, keys]) => [
    route,
    keys.map((key) => config.models.available[key]?.displayName ?? key).join(", then "),
  ]);
  const remove = () =>
    confirmFirst(
      `Delete the tier ${name}?`,
      "Its users lose its limits and models.",
      "Delete",
      () => attempt(() => deleteTier(name), reload),
    );
  return card(
    cardHeading(
      name,
      "",
      button("Delete", remove, { kind: "quiet", name: `Delete ${name}` }),
      button("Edit", () => showTierDialog(name, config, reload), { name: `Edit ${name}` }),
    ),
    figureList(Object.fromEntries(figures)),
    lists.length > 0 && factList(Object.fromEntries(lists)),
  );
}

/** @param {(typeof SETTINGS)[number]} setting @param {Config} config */
function serviceValue({ name, show }, { budgets, rate_limits: quotas }) {
  const figure = budgets[name] ?? quotas.current[name];
  return figure ? show(figure) : "No limit";
}

/** @param {string} name Empty for a new tier. @param {Config} config @param {() => Promise<void>} reload */
function showTierDialog(name, config, reload) {
  const tier = config.tiers[name] ?? {};
  const lists = routeLists(tier, config);
  const fields = SETTINGS.map((setting) => {
    const own = tier[setting.name] ?? null;
    const control = input(setting.name, { value: own !== null && setting.show(own) });
    const hint = `Empty is the service's: ${serviceValue(setting, config).toLowerCase()}`;
    return field(setting.label, control, hint);
  });
  /** @param {string} text */
  const readName = (text) =>
    readNewName(text, Object.keys(config.tiers), "A tier has this name. Edit it instead.");
  showSavingDialog({
    title: name ? `Edit the tier ${name}` : "Add a tier",
    fields: [
      !name && field("Name", input("name", { placeholder: "pro" })),
      h("div", { class: "pairs" }, fields),
      lists.element,
    ],
    read: (reading) => ({
      name: name || (reading.required("name", readName, "Give the tier a name.") ?? ""),
      figures: SETTINGS.map((each) => [each.name, reading.optional(each.name, each.read)]),
    }),
    save: (edited) =>
      setTier(edited.name, { ...Object.fromEntries(edited.figures), routes: lists.read() }),
    reload,
  });
}

/** An editor for each route's list, of which one is shown at a time. @param {Tier} tier @param {Config} config */
function routeLists({ routes = {} }, config) {
  const names = Object.keys(config.routes);
  const ifEmpty = "With no list, the tier gets the service's models on this route.";
  const editors = new Map(
    names.map((name) => [name, modelList(routes[name] ?? [], config.models.available, ifEmpty)]),
  );
  const picker = select(
    "route",
    names.map((name) => [name, name]),
    Object.keys(routes)[0],
  );
  const shown = h("div");
  const show = () => fill(shown, editors.get(picker.value)?.element);
  picker.onchange = show;
  show();
  return {
    element: h("div", { class: "stack tight" }, field("Models for the route", picker), shown),
    read: () => Object.fromEntries([...editors].map(([name, editor]) => [name, editor.keys()])),
  };
}
