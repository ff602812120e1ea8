// Users and addresses that are refused.

import { h } from "../shared/dom.js";
import { button, field, input, select, submitButton } from "../shared/forms.js";
import { ApiError } from "../shared/http.js";
import { ban, liftBan, readBans } from "./api.js";
import { moment, readSpan } from "./figures.js";
import { attempt, cardHeading, heading, savingForm, table, toast } from "./parts.js";

/** @type {import("./parts.js").Section} */
export async function blockedSection(_query, reload) {
  const { users, ips } = await readBans();
  const rows = [
    ...users.map(({ id, block }) => ({
      scope: /** @type {const} */ ("users"),
      name: id,
      ...block,
    })),
    ...ips.map(({ ip, block }) => ({ scope: /** @type {const} */ ("ip"), name: ip, ...block })),
  ].sort((a, b) => b.blocked_at - a.blocked_at);
  /** @param {(typeof rows)[number]} row */
  const unblock = ({ scope, name }) =>
    button("Unblock", () => attempt(() => liftBan(scope, name), `${name} is unblocked.`, reload), {
      kind: "quiet",
      name: `Unblock ${name}`,
    });
  return [
    heading("Blocked", "They get no new work, but can still collect a plan that is paid for."),
    h(
      "section",
      { class: "card stack" },
      cardHeading("Block a user or an address", ""),
      blockForm(reload),
    ),
    h(
      "section",
      { class: "card" },
      table("Blocked", rows, "Nobody is blocked.", [
        ["Who", (row) => h("code", {}, row.name), "lead"],
        ["Kind", (row) => (row.scope === "ip" ? "Address" : "User")],
        ["Reason", (row) => row.reason, "wide"],
        ["Since", (row) => moment(row.blocked_at)],
        ["Until", (row) => (row.expires_at ? moment(row.expires_at) : "No end")],
        ["", unblock, "controls"],
      ]),
    ),
  ];
}

/** @param {() => Promise<void>} reload */
function blockForm(reload) {
  const fields = [
    field(
      "Kind",
      select("scope", [
        ["users", "User"],
        ["ip", "Address"],
      ]),
    ),
    field("Id or address", input("name"), "A user's hash:… works too"),
    field(
      "For how long",
      input("expires_at", { placeholder: "7 days" }),
      "Empty is until unblocked",
    ),
    field("Reason", input("reason"), "The blocked app sees it"),
  ];
  return savingForm(
    (reading) => ({
      scope: /** @type {import("./api.js").Scope} */ (reading.texts.scope),
      name: reading.required("name", String, "Say whom to block.") ?? "",
      seconds: reading.optional("expires_at", readSpan),
      reason: reading.texts.reason || undefined,
    }),
    async ({ scope, name, seconds, reason }) => {
      try {
        await ban(scope, name, { reason, expires_at: seconds && Date.now() + 1000 * seconds });
      } catch (error) {
        // One field stands for the route's `id` and its `ip`.
        if (error instanceof ApiError) error.message = error.message.replace(/^(id|ip):/, "name:");
        throw error;
      }
      toast(`${name} is blocked.`);
      await reload();
    },
    h("div", { class: "field-grid" }, fields),
    submitButton("Block"),
  );
}
