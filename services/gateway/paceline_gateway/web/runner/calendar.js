// Puts the plan in the runner's calendar: as a link that follows it, or as a file.

import { showDialog } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { button, notice } from "../shared/forms.js";
import { t } from "../shared/messages.js";
import { endCalendarLink, newCalendarLink } from "./api.js";
import { downloadPlan } from "./downloads.js";
import { actionButton, explainChange } from "./feedback.js";
import { actions, hint, linkButton } from "./parts.js";
import { linkToCopy } from "./secret-link.js";
import { refresh, state } from "./state.js";

/** @param {SavedPlan} activePlan */
export function showCalendarDialog(activePlan) {
  const offer = h("div", { class: "stack tight" });
  const trouble = h("div");
  /** A toast would be behind the dialog. @param {() => Promise<unknown>} change */
  const inDialog = (change) => () => {
    fill(trouble);
    return change().catch((error) => fill(trouble, notice("error", explainChange(error))));
  };

  async function makeLink() {
    const { url } = await newCalendarLink();
    const look = /** @type {const} */ ({ kind: "primary", glyph: "calendar" });
    const subscribe = linkButton(t("calendar.subscribe"), url.replace(/^https?/, "webcal"), look);
    fill(offer, h("div", {}, subscribe), linkToCopy(t("calendar.link"), url, t("calendar.secret")));
    subscribe.focus();
    await refresh();
  }

  async function endLink() {
    await endCalendarLink();
    await refresh();
    showOffer(false);
  }

  /** @param {boolean} hasLink */
  function showOffer(hasLink) {
    const label = hasLink ? t("calendar.replace") : t("calendar.get_link");
    fill(
      offer,
      h("p", {}, hasLink ? t("calendar.has_link") : t("calendar.about")),
      h(
        "div",
        { class: "actions start" },
        actionButton(label, inDialog(makeLink), { kind: "primary", glyph: "link" }),
        hasLink && actionButton(t("calendar.end"), inDialog(endLink)),
      ),
    );
  }

  if (activePlan.isInBrowser) fill(offer, h("p", {}, t("moving.needed")));
  else showOffer(Boolean(state.copy?.profile.hasCalendar));
  const download = inDialog(() => downloadPlan(activePlan.plan, "ics"));
  showDialog(t("calendar.title"), (close) =>
    h(
      "div",
      { class: "stack" },
      offer,
      trouble,
      hint(t("calendar.about_file")),
      actions(
        actionButton(t("calendar.file"), download, { glyph: "download" }),
        button(t("close"), close),
      ),
    ),
  );
}
