// Users and addresses that are refused.

import { confirmFirst } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { button, field, input, select, submitButton } from "../shared/forms.js";
import { ApiError } from "../shared/http.js";
import { ban, liftBan, readBans, readCaller } from "./api.js";
import { dateAndTime } from "./figures.js";
import { linkTo } from "./links.js";
import { live } from "./live.js";
import { readDuration, readText } from "./parsing.js";
import { card, cardHeading, heading, table } from "./parts.js";
import { attempt, savingForm, toastDone } from "./saving.js";

const KINDS = { users: "User", ip: "Address" };
const LONGEST_DAYS = 36_500;

/** @type {import("./parts.js").Screen} */
export async function blockedScreen({ query, signal }) {
  const list = await live(signal, readBans, (bans, refresh) => [card(banTable(bans, refresh))]);
  return [
    heading("Blocked", "They get no new work, but can still collect a plan that is paid for."),
    card(cardHeading("Block a user or an address", ""), blockForm(query, list.refresh)),
    list.element,
  ];
}

/** @param {Ban} ban */
export function banTerms({ expires_at: end }) {
  return end ? `until ${dateAndTime(end)}` : "with no end";
}

/** @param {Bans} bans @param {() => Promise<void>} refresh */
function banTable({ users, ips }, refresh) {
  /** @type {(Party & Ban & {isAddress?: boolean})[]} */
  const rows = [];
  for (const { id, block, is_address: isAddress } of users) {
    rows.push({ scope: "users", name: id, isAddress, ...block });
  }
  for (const { ip, block } of ips) rows.push({ scope: "ip", name: ip, isAddress: true, ...block });
  rows.sort((a, b) => b.blocked_at - a.blocked_at);
  /** @param {Party} party */
  const unblock = (party) =>
    button("Unblock", () => attempt(() => liftBan(party), refresh), {
      kind: "quiet",
      name: `Unblock ${party.name}`,
    });
  return table("Blocked", rows, "Nobody is blocked.", [
    [
      "Who",
      ({ name }) => h("a", { href: linkTo("users", { id: name }) }, h("code", {}, name)),
      "lead",
    ],
    ["Kind", (row) => (row.isAddress ? KINDS.ip : KINDS.users)],
    ["Reason", (row) => row.reason, "wide"],
    ["Since", (row) => dateAndTime(row.blocked_at), "unbroken"],
    ["Until", (row) => (row.expires_at ? dateAndTime(row.expires_at) : "No end"), "unbroken"],
    ["Actions", unblock, "controls"],
  ]);
}

/** @param {URLSearchParams} query @param {() => Promise<void>} refresh */
function blockForm(query, refresh) {
  const who = input("id", { value: query.get("id") });
  const fields = [
    field("Kind", select("scope", Object.entries(KINDS), query.get("scope") ?? "")),
    field("Id or address", who, "A user's whole hash:… works too"),
    field(
      "For how long",
      input("expires_at", { placeholder: "7 days" }),
      "Empty is until unblocked",
    ),
    field("Reason", input("reason"), "The blocked app sees it"),
  ];
  /** @type {HTMLFormElement} */
  const form = savingForm(
    (reading) => ({
      scope: /** @type {Party["scope"]} */ (reading.texts.scope),
      name: reading.required("id", readText, "Say whom to block.") ?? "",
      seconds: reading.optional("expires_at", (text) => readDuration(text, LONGEST_DAYS)),
      reason: reading.optional("reason", readText),
    }),
    async ({ seconds, reason, ...party }) => {
      async function block() {
        const done = await ban(party, {
          reason,
          expires_at: seconds && Date.now() + 1000 * seconds,
        });
        who.defaultValue = "";
        form.reset();
        return done;
      }
      const doubts = doubtsAbout(party, await readCaller(party).catch(blameTheIdField));
      if (doubts.length) {
        const title = "Block all the same?";
        return confirmFirst(title, doubts.join(" "), "Block", () => attempt(block, refresh));
      }
      toastDone(await block());
      await refresh();
    },
    h("div", { class: "field-grid narrow" }, fields),
    submitButton("Block"),
  );
  return form;
}

/** Returns the ways in which a block may not do what the operator expects. @param {Party} party @param {Caller} caller */
function doubtsAbout({ scope }, { kind, block }) {
  return [
    scope === "users" &&
      kind === "address" &&
      "This hash is an address, from which a caller sent no user id. Every user there would be blocked.",
    kind === "unknown" && "No request of this user is on record, so the id may be misspelled.",
    block && `They are already blocked ${banTerms(block)}, and this would replace that block.`,
  ].filter(Boolean);
}

/** One field stands for the routes' `id` and `ip`. @param {unknown} error @returns {never} */
function blameTheIdField(error) {
  if (error instanceof ApiError) error.message = error.message.replace(/^ip:/, "id:");
  throw error;
}
