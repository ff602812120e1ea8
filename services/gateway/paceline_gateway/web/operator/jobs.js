// The list of plan jobs, with its search, its pages and its retries.

import { h } from "../shared/dom.js";
import { button, field, form, input, textsOf } from "../shared/forms.js";
import { listJobs, readCounts } from "./api.js";
import { dateAndTime, dollars, whole } from "./figures.js";
import { jobScreen, statusBadge, took } from "./job.js";
import { linkHere } from "./links.js";
import { live } from "./live.js";
import { card, detail, filter, heading, jobLink, linkButton, table, userLink } from "./parts.js";
import { canRetry, confirmRetryOf, confirmRetryOfAll } from "./retries.js";
import { counted, titled } from "./words.js";

const PAGE_JOBS = 25;
const STATUSES = ["", "running", "waiting", "complete", "failed", "retryable"];
const FIRST_PAGE = { before: null, after: null };

/** @type {import("./parts.js").Screen} */
export async function jobsScreen(visit) {
  const { query, signal } = visit;
  if (query.get("id")) return jobScreen(visit);
  const { status = "", search = "", before, after } = Object.fromEntries(query);
  /** The jobs that are ticked, which a redraw keeps. @type {Set<string>} */
  const ticked = new Set();
  const read = () =>
    Promise.all([
      listJobs({ status, search, before, after, limit: String(PAGE_JOBS) }),
      readCounts(),
    ]);
  const { element } = await live(
    signal,
    read,
    ([page, counts], refresh) => {
      // Beside a search, "all" would read as the jobs that were found.
      const retryAll = !search && counts.retryableJobs > 0 && retryAllButton(counts, refresh);
      return [jobsCard(page, ticked, retryAll, refresh), pager(page, Boolean(before || after))];
    },
    ([{ jobs }]) => jobs.some((job) => job.status === "running"),
  );
  const statuses = STATUSES.map((each) => ({
    text: titled(each || "all"),
    href: linkHere({ status: each, ...FIRST_PAGE }),
    isChosen: each === status,
  }));
  return [
    heading("Jobs", "The plans and adaptations of the last 30 days. The list updates by itself."),
    h("div", { class: "spread toolbar" }, filter("Status", statuses), searchForm(search)),
    element,
  ];
}

/** @param {string} search */
function searchForm(search) {
  const props = { type: "search", value: search, placeholder: "User, job id or trace id" };
  return form(
    "inline-form search",
    (element) => location.assign(linkHere({ search: textsOf(element).search, ...FIRST_PAGE })),
    field("Search jobs", input("search", props)),
    h("button", { class: "button" }, "Search"),
  );
}

/** @param {WorkCounts} counts @param {() => Promise<void>} refresh */
function retryAllButton({ retryableJobs }, refresh) {
  return button("Retry all recent failures", () => confirmRetryOfAll(retryableJobs, refresh));
}

/**
 * @param {JobPage} page @param {Set<string>} ticked @param {import("./parts.js").Child} retryAll
 * @param {() => Promise<void>} refresh
 */
function jobsCard({ jobs }, ticked, retryAll, refresh) {
  const retryable = jobs.filter(canRetry);
  /** @param {JobKey} job */
  const keyOf = ({ id, user }) => `${user} ${id}`;
  const chosen = () => retryable.filter((job) => ticked.has(keyOf(job)));
  const boxes = new Map(
    retryable.map((job) => [job, checkbox(`Select job ${job.id.slice(0, 8)}`, [job])]),
  );
  const everyBox = checkbox("Select all on this page", retryable);
  const retryChosen = button("", () => confirmRetryOf(chosen(), refresh), { kind: "primary" });

  /** @param {string} label @param {JobSummary[]} group */
  function checkbox(label, group) {
    const box = h("input", { type: "checkbox", "aria-label": label });
    box.onchange = () => {
      for (const job of group) ticked[box.checked ? "add" : "delete"](keyOf(job));
      showChoice();
    };
    return box;
  }
  function showChoice() {
    for (const [job, box] of boxes) box.checked = ticked.has(keyOf(job));
    everyBox.checked = chosen().length === retryable.length;
    retryChosen.hidden = !chosen().length;
    retryChosen.textContent = `Retry ${counted(chosen().length, "job")}`;
  }
  showChoice();

  const selectAll = h("label", { class: "check" }, everyBox, "Select all on this page");
  /** @type {import("./parts.js").Column<JobSummary>[]} */
  const choice = retryable.length ? [["Select", (job) => boxes.get(job), "choice"]] : [];
  return card(
    (retryable.length > 0 || retryAll) &&
      h(
        "div",
        { class: "spread" },
        h("div", {}, retryable.length > 0 && selectAll),
        h("div", { class: "actions" }, retryChosen, retryAll),
      ),
    table("Jobs", jobs, "There are no such jobs.", [
      ...choice,
      ["Job", jobLink, "lead id"],
      ["Status", statusCell, "wide status"],
      ["Kind", (job) => titled(job.route ?? "–")],
      ["Started", (job) => dateAndTime(job.createdAt), "unbroken"],
      ["User", (job) => userLink(job.user), "unbroken"],
      ["Took", took, "figure"],
      ["Calls", (job) => whole(job.callCount), "figure"],
      ["Cost", (job) => dollars(job.costUsd), "figure"],
    ]),
  );
}

/** @param {JobSummary} job */
function statusCell(job) {
  const cause =
    job.lastFailedCall && ` Last failed call: ${titled(job.lastFailedCall).toLowerCase()}`;
  return [statusBadge(job), cause, job.failure && detail(job.failure)];
}

/** @param {JobPage} page @param {boolean} isLater Whether the URL names a page. */
function pager({ newer, older }, isLater) {
  const links = [
    isLater && linkButton("Newest", linkHere(FIRST_PAGE)),
    newer && linkButton("Newer", linkHere({ ...FIRST_PAGE, after: newer })),
    older && linkButton("Older", linkHere({ ...FIRST_PAGE, before: older })),
  ];
  return links.some(Boolean) && h("nav", { class: "actions pager", "aria-label": "Pages" }, links);
}
