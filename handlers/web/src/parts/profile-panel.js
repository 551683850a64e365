// One profile: its flame graph and its functions.
import { FlameGraph } from "../charts/flame-graph.js";
import { parameter, setParameters, viewOf } from "../lib/address.js";
import { routeOf } from "../lib/api.js";
import { useApi } from "../lib/effects.js";
import { formatValue } from "../lib/format.js";
import { html } from "../lib/html.js";
import { figureColumn, shareColumn, unitColumn } from "./columns.js";
import { Download, Select } from "./controls.js";
import { FunctionCode } from "./function-code.js";
import { CODE_COLUMN } from "./growth-table.js";
import { Loaded, Notice } from "./states.js";
import { Table } from "./table.js";

const Incomplete = () =>
  html`<${Notice}>The file was cut short, so this profile is neither compared nor tracked. Upload it whole.<//>`;

export const PartialStacks = () =>
  html`<${Notice}>The upload did not hold whole stacks, so the graph lacks some callers. Self weights are exact.<//>`;

/** @param {{ event: string, events: string[] }} profile */
export const eventChoice = ({ event, events }) =>
  events.length > 1 &&
  html`<${Select} label="Event" value=${event} options=${events} onChange=${(/** @type {string} */ event) => setParameters({ event, zoom: null })} />`;

/**
 * @param {{ suite: string, query: Query, history: Query, title?: string, choice?: (profile: Profile) => Content }} props
 *   `query` picks the profile, and `history` the series that its functions link to
 */
export function ProfilePanel({ suite, query, history, title = "Flame graph", choice }) {
  const routeAs = (/** @type {string} */ format) =>
    routeOf(suite, "/profile", { ...query, format });

  /** @param {Profile} profile */
  function draw(profile) {
    const { unit, total, event } = profile;
    /** @type {import("./table.js").Column<Profile["functions"][number]>[]} */
    const columns = [
      {
        label: "Function",
        style: "name code",
        value: (row) => row.name,
        show: (row) =>
          html`<a class="plain" title="Its history" href=${viewOf(suite, "/history", { event, ...history, function: row.name })}>${row.name}</a>`,
      },
      {
        label: "Module",
        style: "muted optional",
        value: (row) => row.module,
        csvOnly: !profile.functions.some((row) => row.module),
      },
      figureColumn("Self", (row) => [row.self, unit]),
      { ...shareColumn((row) => row.self / total), style: "graphic optional" },
      figureColumn("With callees", (row) => [row.total, unit], "optional"),
      unitColumn(() => unit),
      CODE_COLUMN,
    ];
    const chosen = profile.functions.find(({ name }) => name === parameter("function"));
    const downloads = html`
      <${Download} label="Folded" name="profile.folded" route=${routeAs("folded")} />
      <${Download} label="pprof" name="profile.pb.gz" route=${routeAs("pprof")} />
      <${Download} label="speedscope" name="profile.speedscope.json" route=${routeAs("speedscope")} />`;
    const note = `${event} · ${formatValue(total, unit)}${profile.recordings > 1 ? ` in ${profile.recordings} recordings` : ""}`;
    return html`
      ${profile.incomplete && html`<${Incomplete} />`}
      ${profile.partial_stacks && html`<${PartialStacks} />`}
      <${FlameGraph} title=${title} note=${note} route=${routeAs("tree")} actions=${choice?.(profile)} />
      <${Table} name="functions" title="Functions" columns=${columns} rows=${profile.functions} actions=${downloads} isCurrent=${(/** @type {Frame} */ row) => row === chosen} />
      ${chosen && html`<${FunctionCode} suite=${suite} name=${chosen.name} profile=${{ ...query, event }} />`}`;
  }
  return html`<${Loaded} from=${useApi(routeAs("json"))}>${draw}<//>`;
}
