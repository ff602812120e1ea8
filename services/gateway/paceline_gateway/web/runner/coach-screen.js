// The chat with the coach. A question is saved before it is sent, and its answer as it comes.

import { confirmFirst } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { button, form, notice } from "../shared/forms.js";
import { icon } from "../shared/icons.js";
import { t } from "../shared/messages.js";
import { receiveAnswer } from "./coach.js";
import { timeZone } from "./days.js";
import { exchangeView } from "./exchange.js";
import { attempt, explain } from "./feedback.js";
import { chosenLanguage } from "./preferences.js";
import { newUuid, saved } from "./saved.js";

const MOST_QUESTION_CHARS = 5000;
const EXCHANGES_KEPT = 50;
// The server keeps twenty messages.
const EXCHANGES_SENT = 10;

/** Each plan has a conversation of its own. @param {View} view */
export function coachScreen({ activePlan, units, signal }) {
  const planId = activePlan?.planId ?? "no plan";
  const log = h("div", { class: "talk", role: "log", tabindex: 0, "aria-label": t("coach.log") });
  const trouble = h("div", { class: "coach-trouble", role: "status" });
  const box = h(
    "textarea",
    {
      rows: 1,
      dir: "auto",
      placeholder: t("coach.placeholder"),
      "aria-label": t("coach.question"),
    },
    saved.question.get(),
  );
  const send = { type: "submit", class: "button primary", "aria-label": t("coach.send") };
  const composer = form(
    "composer",
    () => {
      if (!ask(box.value.trim())) return;
      box.value = "";
      saved.question.clear();
    },
    box,
    h("button", send, icon("send")),
  );
  const clear = button(
    t("coach.clear"),
    () => confirmFirst(t("coach.clear_question"), t("coach.clear_text"), t("coach.clear"), forget),
    { kind: "quiet" },
  );
  /** Set while an answer is being received. @type {AbortController | null} */
  let receiving = null;

  const allChats = () => saved.chat.get() ?? [];
  const chat = () => allChats().filter((each) => each.planId === planId);
  const otherChats = () => allChats().filter((each) => each.planId !== planId);
  /** @param {"error" | "warning"} kind @param {string} text */
  const say = (kind, text) => fill(trouble, text && notice(kind, text));
  /** @param {Exchange} exchange */
  const view = (exchange) => exchangeView(exchange, units, () => ask(exchange.question));

  function draw() {
    const exchanges = chat();
    const questions = [t("coach.starter.focus"), t("coach.starter.move"), t("coach.starter.tempo")];
    const starters = questions.map((question) => button(question, () => ask(question)));
    fill(log, exchanges.length ? exchanges.map(view) : h("div", { class: "starters" }, starters));
    clear.hidden = !exchanges.length;
    const last = exchanges.at(-1);
    if (last?.state === "open") receive(last, exchanges.slice(0, -1));
    log.scrollTop = log.scrollHeight;
  }

  /** Returns whether the question was accepted. @param {string} question */
  function ask(question) {
    if (!question) return false;
    try {
      if (receiving) throw new Error(t("coach.wait"));
      if (question.length > MOST_QUESTION_CHARS) {
        throw new Error(t("form.too_long", { most: MOST_QUESTION_CHARS, typed: question.length }));
      }
      saved.chat.set([
        ...otherChats(),
        ...chat().slice(1 - EXCHANGES_KEPT),
        { key: newUuid(), planId, question, state: "open", text: "" },
      ]);
    } catch (error) {
      say("error", explain(error));
      return false;
    }
    redraw();
    return true;
  }

  /** @param {Exchange} exchange @param {Exchange[]} earlier */
  async function receive(exchange, earlier) {
    receiving = new AbortController();
    const wanted = AbortSignal.any([signal, receiving.signal]);
    const onChange = () => {
      const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 48;
      log.lastElementChild?.replaceWith(view(exchange));
      if (atEnd) log.scrollTop = log.scrollHeight;
      saved.chat.set(allChats().map((each) => (each.key === exchange.key ? exchange : each)));
    };
    try {
      await receiveAnswer(exchange, coachRequest(exchange.question, earlier, activePlan, units), {
        signal: wanted,
        onChange,
        onTrouble: (why) => say("warning", why && t("still_trying", { why })),
      });
    } catch (error) {
      if (!wanted.aborted) say("error", explain(error));
    }
    if (!wanted.aborted) receiving = null;
  }

  function forget() {
    receiving?.abort();
    receiving = null;
    saved.chat.set(otherChats());
    redraw();
  }

  function redraw() {
    fill(trouble);
    draw();
    // The button that was pressed is gone. On a touch screen the box would raise the keyboard.
    (matchMedia("(pointer: coarse)").matches ? log : box).focus();
  }

  box.addEventListener("input", () => attempt(() => saved.question.set(box.value)));
  box.addEventListener("keydown", (event) => {
    // While composing, as in Japanese, Enter picks a word.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  });
  // Another tab has asked a question, or cleared them all.
  addEventListener("storage", ({ key }) => key === saved.chat.name && !receiving && draw(), {
    signal,
  });
  // It has no height until it is on the page.
  const resizes = new ResizeObserver(() => log.scrollTo(0, log.scrollHeight));
  resizes.observe(log);
  signal.addEventListener("abort", () => resizes.disconnect());
  draw();
  return h(
    "section",
    { class: "card coach" },
    h(
      "header",
      { class: "spread" },
      h("div", {}, h("h1", {}, t("nav.coach")), h("p", { class: "muted small" }, t("coach.about"))),
      clear,
    ),
    log,
    trouble,
    composer,
  );
}

/**
 * The server adds the saved plan and runs. A plan that is only in the browser is sent along.
 * @param {string} question @param {Exchange[]} earlier @param {SavedPlan | null} activePlan
 * @param {Units} units
 */
function coachRequest(question, earlier, activePlan, units) {
  const whole = earlier.filter((each) => each.state === "whole").slice(-EXCHANGES_SENT);
  return {
    userQuestion: question,
    language: chosenLanguage(),
    units,
    timeZone: timeZone(),
    includeModel: true,
    ...(activePlan?.isInBrowser ? { data: { trainingPlan: activePlan } } : { useSaved: true }),
    conversationHistory: whole.flatMap(({ question, text, workout }) => [
      { role: "user", content: question },
      {
        role: "assistant",
        content: workout ? `${text}\n(Proposed: ${workout.type}, ${workout.duration} min.)` : text,
      },
    ]),
  };
}
