// The lists of a report, as tables.
import { Sparkline } from "../charts/sparkline.js";
import { viewOf } from "../lib/address.js";
import { counted, formatValue } from "../lib/format.js";
import { html } from "../lib/html.js";
import { ageColumn, machineColumn, revisionColumn, stateColumn } from "./columns.js";
import { MACHINES_COLUMN } from "./finding-columns.js";
import { inSuite } from "./lists.js";
import { Table } from "./table.js";
import { formatMovement, trendTone } from "./trends.js";
import { Percent } from "./values.js";

/**
 * @template {ListName} List
 * @typedef {import("./table.js").Column<SuiteReport[List]["items"][0] & { suite: string }>[]} Columns
 */

/** @param {string} kind @returns {Columns<"new_regressions">} */
const findingColumns = (kind) => [
  {
    label: "Change",
    style: "number",
    value: ({ worst }) => worst.change,
    show: ({ worst }) => html`<${Percent} change=${worst.change} levels=${worst} word=${kind} />`,
  },
  {
    label: "Test",
    style: "name",
    value: ({ worst }) => worst.test,
    show: ({ suite, id, worst }) =>
      html`<a class="lead" href=${viewOf(suite, `/regressions/${id}`)}>${worst.test}</a>`,
    below: ({ worst, change_count, machine }) => html`
      <div class="note">${worst.metric}${change_count > 1 && ` and ${counted(change_count - 1, "more series", "more series")}`} <span data-narrow="on ${machine}" /></div>`,
  },
  { label: "Metric", value: ({ worst }) => worst.metric, csvOnly: true },
  {
    label: "Before and after",
    style: "muted optional",
    show: ({ worst: { before, after, unit } }) =>
      `${formatValue(before, unit)} → ${formatValue(after, unit)}`,
  },
  MACHINES_COLUMN,
  revisionColumn("optional"),
  stateColumn(),
  ageColumn("Found", (row) => row.detected_at),
];

/** @type {Columns<"failing_tests">} */
const FAILURE_COLUMNS = [
  {
    label: "Test",
    style: "name",
    value: (row) => row.test,
    show: ({ suite, test, machine_id }) =>
      html`<a class="lead" href=${viewOf(suite, "/history", { test, machine_id })}>${test}</a>`,
  },
  { label: "Since", style: "muted", value: (row) => (row.new ? "this period" : "earlier") },
  machineColumn(),
  revisionColumn("optional"),
];

/** @type {Columns<"quiet_machines">} */
const QUIET_COLUMNS = [
  {
    ...machineColumn("name"),
    below: (row) => row.retired && html` <span class="badge neutral">Retired</span>`,
  },
  revisionColumn("optional"),
  ageColumn("Last run", (row) => row.last_run_at, ""),
  ageColumn("Next run was due", (row) => row.quiet_since),
];

/** @type {Columns<"trends">} */
const TREND_COLUMNS = [
  {
    label: "Change",
    style: "number",
    value: (row) => row.change,
    show: (row) => html`<span class="percent ${trendTone(row)}">${formatMovement(row)}</span>`,
  },
  {
    label: "Metric",
    style: "name",
    value: (row) => row.metric,
    show: ({ suite, metric, machine_id }) =>
      html`<a class="lead" href=${viewOf(suite, "/tests", { machine_id, metric })}>${metric}</a>`,
  },
  machineColumn(),
  { label: "Tests", style: "number muted optional", value: (row) => row.tests },
  { label: "Better", style: "muted optional", value: (row) => row.direction },
  {
    label: "In this period",
    style: "graphic optional",
    show: (row) =>
      html`<${Sparkline} values=${row.points.map((point) => point.index)} tone=${trendTone(row)} />`,
  },
];

/** In the order in which they are shown. @type {Record<ListName, [title: string, columns: unknown[]]>} */
export const REPORT_LISTS = {
  new_regressions: ["New regressions", findingColumns("regression")],
  failing_tests: ["Failing tests", FAILURE_COLUMNS],
  quiet_machines: ["Quiet machines", QUIET_COLUMNS],
  still_open: ["Still open", findingColumns("regression")],
  fixed_regressions: ["Fixed", findingColumns("retracted")],
  improvements: ["Improvements", findingColumns("improvement")],
  trends: ["Trends", TREND_COLUMNS],
};

/** @param {{ report: SuiteReport, list: ListName, pageSize?: number, actions?: Content }} props */
export function ReportTable({ report, list, pageSize = 10, actions }) {
  /** @type {Capped<object>} */
  const { count, items } = report[list];
  const listed = /** @type {{ others?: unknown[] }[]} */ (items);
  const shown = listed.reduce((sum, { others = [] }) => sum + 1 + others.length, 0);
  const [title, columns] = REPORT_LISTS[list];
  const note =
    count > shown && `The worst ${shown.toLocaleString("en")} of ${count.toLocaleString("en")}`;
  return (
    count > 0 &&
    html`
    <${Table} name=${list} title=${title} note=${note} actions=${actions} columns=${columns}
      rows=${inSuite(report.suite, items)} pageSize=${pageSize} hasFilter=${!note} />`
  );
}
