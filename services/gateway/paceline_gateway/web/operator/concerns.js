// Decides what needs an operator's attention, from the server's answers.

import { whole } from "./figures.js";
import { linkTo } from "./links.js";
import { describeProblem, modelName } from "./problems.js";
import { counted } from "./words.js";

/** @param {Config} config @returns {Concern[]} */
export function providerConcerns({ providers }) {
  const link = { text: "See the providers", href: linkTo("providers") };
  if (!providers.length) {
    const title = "No service has reported a provider in the last five minutes";
    const text = "Either none is set up, or the services that call models are down.";
    return [{ tone: "info", title, text, link }];
  }
  return providers.flatMap(({ name, problem, paused_until }) => {
    if (!problem) return [];
    const { label, text } = describeProblem({ problem, paused_until });
    return { tone: "error", title: `Provider ${name}: ${label.toLowerCase()}`, text, link };
  });
}

/** @param {Config} config @returns {Concern[]} */
export function routeConcerns({ routes, models }) {
  const link = { text: "Choose models", href: linkTo("models") };
  /** @param {RoutedModel} model */
  const isGone = ({ problem }) => problem === "withdrawn" || problem === "unknown_provider";
  const dead = Object.keys(routes).filter((name) => routes[name]?.models.every(isGone));
  /** @type {Concern[]} */
  const concerns = Object.entries(models.current)
    .filter(([type, key]) => key !== models.in_force[type])
    .map(([type, key]) => ({
      tone: "warning",
      title: `${type} is mapped to a deleted model`,
      text: `${models.in_force[type]} stands in for ${key}.`,
      link,
    }));
  if (dead.length) {
    const title = `No model is left for ${counted(dead.length, "route")}`;
    concerns.push({ tone: "error", title, text: `They are: ${dead.join(", ")}.`, link });
  }
  return concerns;
}

/** @param {Catalog} catalog @param {Config["providers"]} providers @returns {Concern[]} */
export function modelConcerns({ inUse }, providers) {
  return inUse.flatMap((model) => {
    const { problem, price, routes } = model;
    const provider = providers.find((each) => each.name === model.provider);
    const usedBy = `It serves ${routes.join(", ")}.`;
    /** @type {Concern[]} */
    const concerns = [];
    // A problem of the whole provider is listed once, and not for each of its models.
    if (problem && problem !== provider?.problem) {
      const { label, text } = describeProblem({ problem });
      concerns.push({
        tone: "warning",
        title: `${modelName(model)}: ${label.toLowerCase()}`,
        text: `${text} ${usedBy}`,
        link: { text: "Choose models", href: linkTo("models") },
      });
    }
    if (provider && !price) {
      concerns.push({
        tone: "warning",
        title: `${modelName(model)} has no price`,
        text: `Its calls count as free, unless its provider reports costs. ${usedBy}`,
        link: { text: "Set a price", href: linkTo("catalog") },
      });
    }
    return concerns;
  });
}

/** @param {WorkCounts} counts @returns {Concern[]} */
export function workConcerns(counts) {
  const { waitingJobs, failedJobs, retryableJobs, failedWebhooks, failingWebhooks } = counts;
  /** @type {[count: number, concern: Concern][]} */
  const concerns = [
    [
      waitingJobs,
      {
        tone: "warning",
        title: `${counted(waitingJobs, "job")} waiting for a model`,
        text: "A job goes on when one of its models returns, or fails after a long outage.",
        link: { text: "See the waiting jobs", href: linkTo("jobs", { status: "waiting" }) },
      },
    ],
    [
      failedJobs,
      {
        tone: retryableJobs ? "error" : "info",
        title: `${counted(failedJobs, "job")} failed in the last 24 hours`,
        text: `${retryableJobs ? whole(retryableJobs) : "None"} can still be retried.`,
        link: { text: "See the failed jobs", href: linkTo("jobs", { status: "failed" }) },
      },
    ],
    [
      failedWebhooks,
      {
        tone: "error",
        title: `${counted(failedWebhooks, "webhook")} failed`,
        text: "A failed delivery is sent again only when you ask.",
        link: { text: "See the failed webhooks", href: linkTo("webhooks", { status: "failed" }) },
      },
    ],
    [
      failingWebhooks,
      {
        tone: "warning",
        title: `${counted(failingWebhooks, "webhook")} not yet accepted by your server`,
        text: "A delivery is tried again for a day.",
        link: { text: "See the pending webhooks", href: linkTo("webhooks", { status: "pending" }) },
      },
    ],
  ];
  return concerns.filter(([count]) => count > 0).map(([, concern]) => concern);
}
