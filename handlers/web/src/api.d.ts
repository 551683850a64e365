// The replies of openapi.yaml, as far as the dashboard reads them.

type Query = Record<string, string | number | null | undefined | (string | number)[]>;
type Content = import("preact").ComponentChildren;
type Cell = string | number | null | undefined;

interface List<T> {
  items: T[];
  next: string | null;
}
interface Named {
  name: string;
}
interface Suite {
  name: string;
  commit_url: string | null;
}
interface Test {
  name: string;
  metrics: string[];
}

interface Machine {
  id: number;
  name: string;
  last_run_at: string | null;
  parameters: Record<string, unknown>;
}

/** What LNT v5 clients say of a revision. */
interface RevisionLabel {
  tag?: string | null;
  fields?: Record<string, unknown>;
}

interface Levels {
  before: number;
  after: number;
}

interface RunSummary extends RevisionLabel {
  id: number;
  machine: string;
  machine_id: number;
  revision: string;
  branch: string | null;
  test: string | null;
  format: string;
  series: number;
  received_at: string;
  start_time: string;
}

interface Run extends RunSummary {
  parameters: Record<string, unknown>;
  meta: Record<string, string>;
  warnings: { line?: number; message: string }[];
  measurements: Measurement[];
  profiles: { test: string; event: string }[];
  timelines: { test: string; name: string }[];
  tables: { test: string; name: string }[];
  files: { name: string; format: string | null; size: number; kept?: boolean }[];
}

interface Measurement {
  test: string;
  metric: string;
  unit: string;
  kind?: "status" | "hash";
  role?: "kernel" | "copy" | "tag";
  samples: (number | string | null)[];
}
interface Timeline {
  test: string;
  name: string;
  unit: string;
  x_unit: string;
  x: number[];
  y: number[];
}
interface RunTable {
  test: string;
  name: string;
  title?: string;
  columns: string[];
  rows: Cell[][];
}
interface Point {
  revision: string;
  n: number;
  min: number;
  max: number;
  median: number;
  time: string;
  runs: number[];
  tag?: string;
  fields?: Record<string, unknown>;
  subject?: string;
  author?: string;
  /** Only in a point of a trend. */
  tests?: number;
}
interface Series {
  min?: number | null;
  max?: number | null;
  baselines?: { name: string; value: number | null }[];
  unit: string;
  direction?: "lower" | "higher" | "unknown";
  points: Point[];
}

interface ChangePoint {
  type?: Regression["type"];
  previous_revision: string | null;
  id: number;
  kind: "regression" | "improvement";
  state: string;
  revision: string;
  before: number;
  after: number;
  change: number | null;
  fixed_revision: string | null;
}

interface Place {
  file?: string | null;
  line?: number | null;
  url?: string | null;
}
interface Growth {
  base: number;
  head: number;
  delta: number;
}
interface Suspect extends Named, Place, Growth {
  via?: string | null;
}

/** Lines have `self` in one profile, and their growth between two. */
interface FunctionLines {
  unit: string;
  base?: Side;
  has_instructions: boolean;
  lines: (Place & Growth & { self?: number })[];
}
interface FunctionInstructions {
  unit: string;
  instructions: (Place & { address: string; text: string | null; self: number })[];
}

interface Commit {
  id: string;
  subject: string;
  author: string;
  time: string | null;
  measured: boolean;
}
interface Culprit {
  id: string;
  subject?: string | null;
  author?: string | null;
  metric?: string | null;
  change?: number | null;
  untested?: string[];
}

interface Change {
  test: string;
  metric: string;
  unit: string;
  previous_revision: string;
  before: number;
  after: number;
  change: number | null;
  provisional: boolean;
  function?: string;
  limit?: number | null;
  instructions: { change: number | null; moved: boolean } | null;
  suspects: Suspect[];
  suspects_source: {
    kind: "profile" | "gpu" | "tags";
    event?: string;
    metric?: string;
    prefix?: string;
    unit: string;
    base: string;
    head: string;
  } | null;
  hint: string | null;
  fixed_revision: string | null;
}

type RegressionBrief = Pick<Regression, "id" | "machine" | "machine_id" | "state" | "triage">;

interface Regression extends RevisionLabel {
  previous_tag?: string;
  id: number;
  kind: "regression" | "improvement";
  machine: string;
  machine_id: number;
  branch: string | null;
  revision: string;
  previous_revision: string;
  state: string;
  fixed_revision: string | null;
  note: string | null;
  bug: string | null;
  culprits: Culprit[];
  commits: Commit[];
  commit_count: number;
  commits_have_gap: boolean;
  whole_suite: boolean;
  notice: string | null;
  detected_at: string;
  parameter_changes: { name: string; before: string | null; after: string | null }[];
  change_count: number;
  changes: Change[];
  type: "step" | "drift" | "budget" | "function";
  finding: "open" | "fixed" | "retracted";
  provisional: boolean;
  triage: string | null;
  triage_history: { from: string; to: string; by: string | null; at: string }[];
  harm?: number | null;
  worst?: Change;
  recovered_count?: number;
  others?: RegressionBrief[];
}

type Verdict = "regressed" | "improved" | "unsure" | "added" | "removed" | "unchanged";

interface Side {
  machine: string;
  machine_id: number;
  revision: string;
  branch: string | null;
  runs: number[];
}

interface Compared {
  test: string;
  metric: string;
  unit: string;
  base: number | null;
  head: number | null;
  change: number | null;
  low: number | null;
  high: number | null;
  verdict: Verdict;
  basis: string;
}

interface Comparison {
  base: Side;
  head: Side;
  summary: Record<Verdict, number> & {
    nothing_compared: string | null;
    geomeans: { metric: string; n: number; change: number | null }[];
  };
  items: Compared[];
}

interface Frame {
  name: string;
  module: string;
}

interface Profile {
  event: string;
  events: string[];
  unit: string;
  total: number;
  recordings: number;
  partial_stacks: boolean;
  incomplete: boolean;
  functions: (Frame & { self: number; total: number })[];
}

interface ProfileDiff {
  base: Side;
  head: Side;
  event: string;
  events: string[];
  unit: string;
  base_total: number;
  head_total: number;
  partial_stacks: boolean;
  functions: (Frame & Suspect & { variation: string })[];
}

/** A profile's tree has `self`; a difference has `base` and `head`. */
interface ProfileTree {
  unit: string;
  functions: Frame[];
  nodes: {
    parent: number[];
    function: number[];
    self?: number[];
    inlined?: number[];
    base?: number[];
    head?: number[];
  };
}
