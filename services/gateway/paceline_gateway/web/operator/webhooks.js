// The events that are sent to the operator's server.

import { confirmFirst } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { button } from "../shared/forms.js";
import { listWebhooks, readCounts, retryFailedWebhooks, retryWebhook } from "./api.js";
import { dateAndTime, whole } from "./figures.js";
import { linkHere } from "./links.js";
import { live } from "./live.js";
import { badge, card, detail, filter, heading, jobLink, table } from "./parts.js";
import { attempt } from "./saving.js";
import { counted, titled } from "./words.js";

const MOST_SHOWN = 100;
/** @type {Record<string, string>} */
const TONES = { pending: "info", delivered: "good", failed: "error" };

/** @type {import("./parts.js").Screen} */
export async function webhooksScreen({ query, signal }) {
  const status = query.get("status") ?? "";
  const statuses = ["", ...Object.keys(TONES)].map((each) => ({
    text: titled(each || "all"),
    href: linkHere({ status: each }),
    isChosen: each === status,
  }));
  const { element } = await live(
    signal,
    () => Promise.all([listWebhooks({ status, limit: String(MOST_SHOWN) }), readCounts()]),
    ([{ deliveries }, { failedWebhooks }], refresh) => [
      h(
        "div",
        { class: "spread toolbar" },
        filter("Status", statuses),
        failedWebhooks > 0 && sendAllButton(failedWebhooks, refresh),
      ),
      card(deliveryTable(deliveries, refresh)),
    ],
    ([{ deliveries }]) => deliveries.some((each) => each.status === "pending"),
  );
  return [
    heading("Webhooks", `The latest ${MOST_SHOWN} events for PACELINE_WEBHOOK_URL.`),
    element,
  ];
}

/** @param {number} count @param {() => Promise<void>} refresh */
function sendAllButton(count, refresh) {
  const text = "Each keeps its id, so your server can tell if it already has it.";
  return button("Send all failed again", () =>
    confirmFirst(`Send ${counted(count, "event")} again?`, text, "Send", () =>
      attempt(retryFailedWebhooks, refresh),
    ),
  );
}

/** @param {Delivery[]} deliveries @param {() => Promise<void>} refresh */
function deliveryTable(deliveries, refresh) {
  /** @param {Delivery} delivery */
  const state = ({ status, failure }) => [
    badge(titled(status), TONES[status]),
    status !== "delivered" && failure && detail(failure),
  ];
  /** @param {Delivery} delivery */
  const sendAgain = ({ id, jobId }) =>
    button("Send again", () => attempt(() => retryWebhook(id), refresh), {
      kind: "quiet",
      name: `Send again for job ${jobId.slice(0, 8)}`,
    });
  return table("Webhooks", deliveries, "There are no such deliveries.", [
    ["Event", (row) => h("code", {}, row.type), "lead id"],
    ["Status", state, "wide status"],
    ["Job", (row) => jobLink({ id: row.jobId, user: row.user })],
    ["Created", (row) => dateAndTime(row.createdAt), "unbroken"],
    [
      "Next attempt",
      (row) => (row.nextAttemptAt ? dateAndTime(row.nextAttemptAt) : "–"),
      "unbroken",
    ],
    ["Attempts", (row) => whole(row.attempts), "figure"],
    ["Actions", sendAgain, "controls"],
  ]);
}
