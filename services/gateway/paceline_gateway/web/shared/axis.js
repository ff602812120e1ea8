import { h } from "./dom.js";

/**
 * A chart's scale from 0: the value at its top, and the lines to draw behind it.
 * @param {number} most
 * @param {(value: number) => string} label
 * @param {{steps: number, whole?: boolean}} options At most so many steps; whole for counts.
 */
export function axis(most, label, { steps, whole = false }) {
  const least = Math.max((most || 1) / steps, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const count = Math.max(Math.ceil(most / step), 1);
  const lines = Array.from({ length: count + 1 }, (_, at) =>
    h("div", { class: "gridline", "--at": at / count }, h("span", {}, label(at * step))),
  );
  return { top: count * step, lines };
}
