// The trend of each main metric over all tests, machine by machine.
import { Sparkline } from "../charts/sparkline.js";
import { viewOf } from "../lib/address.js";
import { get, routeOf } from "../lib/api.js";
import { useLoad } from "../lib/effects.js";
import { counted, formatChange, formatValue, shortRevision } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Loaded } from "./states.js";

const REVISIONS = 50;
const MACHINES_SHOWN = 3;

/** A smaller change of a mean gets no colour. */
const NOTABLE = 0.01;

/** Above 0 is worse. @param {Movement} trend */
const harmOf = ({ direction, change, zero_steps }) =>
  zero_steps?.worse
    ? Number.MAX_VALUE
    : Math.log1p(change ?? zero_steps?.other_change ?? 0) *
      ({ lower: 1, higher: -1 }[direction] ?? 0);

/** A step from, to or below 0 has no ratio, so it is counted. @param {Movement} trend */
export function formatMovement({ change, zero_steps }) {
  if (!zero_steps) return formatChange(change);
  const { from_zero, to_zero, below_zero, other_change } = zero_steps;
  return [
    from_zero > 0 && `${from_zero} from 0`,
    to_zero > 0 && `${to_zero} to 0`,
    below_zero > 0 && `${counted(below_zero, "step")} below 0`,
    Math.abs(other_change ?? 0) >= NOTABLE && formatChange(other_change),
  ]
    .filter(Boolean)
    .join(", ");
}

/** @param {Movement} trend */
export const trendTone = (trend) =>
  Math.abs(harmOf(trend)) < NOTABLE ? "neutral" : harmOf(trend) > 0 ? "worse" : "better";

/** @param {{ suite: string, metric: string, trend: MachineTrend }} props */
function TrendLine({ suite, metric, trend }) {
  const { machine, machine_id, points, unit } = trend;
  const [first, last] = [points[0], points[points.length - 1]];
  const title = `${machine}: ${counted(points.length, "revision")}, from ${shortRevision(first.revision)} to ${shortRevision(last.revision)}`;
  return html`
    <a class="trend" href=${viewOf(suite, "/tests", { machine_id, metric })} title=${title}>
      <span class="machine">${machine}</span>
      <span class="note">${unit !== null && formatValue(last.value, unit)}</span>
      <span class="percent ${trendTone(trend)}">${points.length > 1 ? formatMovement(trend) : formatChange(null)}</span>
      <${Sparkline} values=${points.map((point) => point.index)} tone=${trendTone(trend)} />
    </a>`;
}

/** @param {{ suite: string, trend: Trend }} props */
function TrendCard({ suite, trend: { metric, machines } }) {
  const lines = [...machines]
    .sort((a, b) => harmOf(b) - harmOf(a))
    .map((trend) => html`<${TrendLine} suite=${suite} metric=${metric} trend=${trend} />`);
  const rest = lines.splice(MACHINES_SHOWN);
  const { direction } = machines[0];
  const isAgreed =
    direction !== "unknown" && machines.every((trend) => trend.direction === direction);
  return html`
    <section class="card" aria-label="Trend of ${metric}">
      <header><h3>${metric}</h3>${isAgreed && html`<span class="note">${direction} is better</span>`}</header>
      ${lines}
      ${rest.length > 0 && html`<details><summary class="note">${counted(rest.length, "more machine")}</summary>${rest}</details>`}
    </section>`;
}

/** @param {{ suite: string, trends: Trend[], span: string }} props */
function TrendCards({ suite, trends, span }) {
  const measured = trends.filter((trend) => trend.machines.length > 0);
  return (
    measured.length > 0 &&
    html`
    <section class="trends" aria-label="Trends">
      <header>
        <h2>Trends</h2>
        <span class="note">Geometric mean of all tests, ${span}</span>
      </header>
      <div>${measured.map((trend) => html`<${TrendCard} suite=${suite} trend=${trend} />`)}</div>
    </section>`
  );
}

/** @param {{ report: SuiteReport, machineId?: string }} props */
function LatestTrends({ report: { suite, main_metrics }, machineId }) {
  const routes = main_metrics.map((metric) =>
    routeOf(suite, "/trend", { metric, machine_id: machineId, last: REVISIONS }),
  );
  const load = (/** @type {AbortSignal} */ signal) =>
    Promise.all(routes.map((route) => get(route, signal)));
  const loading = useLoad(routes.join(), load, { live: true });
  const span = `over the last ${REVISIONS} revisions, since this period has nothing to compare`;
  const draw = (/** @type {Trend[]} */ trends) =>
    html`<${TrendCards} suite=${suite} trends=${trends} span=${span} />`;
  return html`<${Loaded} from=${loading}>${draw}<//>`;
}

/** @param {{ report: SuiteReport, machineId?: string }} props */
export function Trends({ report, machineId }) {
  const { suite, main_metrics, main_trends } = report;
  if (main_trends.length === 0)
    return html`<${LatestTrends} report=${report} machineId=${machineId} />`;
  const trends = main_metrics.map((metric) => ({
    metric,
    machines: main_trends.filter((trend) => trend.metric === metric),
  }));
  return html`<${TrendCards} suite=${suite} trends=${trends} span="in this period" />`;
}
