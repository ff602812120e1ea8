// Why a model or a provider is not being called.

import { dateAndTime } from "./figures.js";
import { badge } from "./parts.js";

/** @type {Record<Problem, {label: string, text: string}>} */
const PROBLEMS = {
  withdrawn: {
    label: "Withdrawn",
    text: "Its provider no longer has it, so it is passed over.",
  },
  provider_unavailable: {
    label: "Paused",
    text: "It does not answer. It resumes by itself once a call gets through.",
  },
  rate_limited: {
    label: "Rate-limited",
    text: "It is paused, and resumes by itself once a call gets through.",
  },
  bad_key: {
    label: "Key rejected",
    text: "Set a valid key for block-generator and coach-stream, and restart them.",
  },
  no_credit: {
    label: "No credit",
    text: "The account had no credit left at the last call.",
  },
  unknown_provider: {
    label: "Unknown provider",
    text: "No service has its provider set up, so it is passed over.",
  },
};

/** @param {{problem: Problem, paused_until?: string | null}} subject */
export function describeProblem({ problem, paused_until: until }) {
  if (!until) return PROBLEMS[problem];
  return { label: "Paused", text: `An admin has paused it until ${dateAndTime(until)}.` };
}

/** @param {Problem | null} problem */
export function problemBadge(problem) {
  return problem && badge(PROBLEMS[problem].label, "error");
}

/** @param {{provider: string, model: string}} model */
export function modelName({ provider, model }) {
  return provider === "default" ? model : `${model} at ${provider}`;
}
