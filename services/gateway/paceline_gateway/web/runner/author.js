import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

const SIMULATOR = "simulator/";
const BUILT_IN = "builtin/";

/** Says what really wrote a plan or an answer. @param {string} modelUsed Ids joined by commas. */
export function authorBadge(modelUsed) {
  const ids = modelUsed.split(",");
  const simulated = ids.filter((id) => id.startsWith(SIMULATOR));
  const models = ids.filter((id) => !id.startsWith(SIMULATOR) && !id.startsWith(BUILT_IN));
  const stoodInFor = simulated.map((id) => id.slice(SIMULATOR.length));
  const authors = [
    ...models.map((id) => `the model ${id}`),
    ids.some((id) => id.startsWith(BUILT_IN)) && "the built-in coach (rules, no model)",
    simulated.length && `the simulator, standing in for ${stoodInFor.join(" and ")}`,
  ];
  return h(
    "span",
    { class: `badge author ${simulated.length ? "warning" : "info"}` },
    icon("pen"),
    h("span", {}, `Written by ${authors.filter(Boolean).join(" and ")}`),
  );
}
