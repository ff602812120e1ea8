import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

/** Says what really wrote a plan or an answer. @param {string} modelUsed Ids joined by commas. */
export function authorBadge(modelUsed) {
  const models = modelUsed.split(",");
  const tone = models.some((model) => model.startsWith("simulator/")) ? "warning" : "info";
  const text = `Written by ${models.map(inWords).join(" and ")}`;
  return h("span", { class: `badge author ${tone}` }, icon("pen"), h("span", {}, text));
}

/** @param {string} model */
function inWords(model) {
  const [, source, rest] = model.match(/^(builtin|simulator)\/(.*)$/) ?? [];
  if (source === "builtin") return "the built-in coach (rules, no model)";
  return source ? `the simulator, standing in for ${rest}` : `the model ${model}`;
}
