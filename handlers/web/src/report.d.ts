// The replies about a suite as a whole: its report, its trends and its tests' recent levels.

interface Capped<Item> {
  count: number;
  items: Item[];
}

interface OnMachine {
  machine: string;
  machine_id: number;
}

interface ReportedFinding extends OnMachine {
  id: number;
  state: string;
  revision: string;
  detected_at: string;
  change_count: number;
  others: (OnMachine & { id: number })[];
  worst: {
    test: string;
    metric: string;
    unit: string;
    before: number;
    after: number;
    change: number | null;
  };
}

interface Movement {
  direction: string;
  change: number | null;
  /** Only where `change` is null. */
  zero_steps?: {
    from_zero: number;
    to_zero: number;
    below_zero: number;
    worse: boolean;
    other_change: number | null;
  };
}

interface MachineTrend extends OnMachine, Movement {
  unit: string | null;
  points: { revision: string; index: number; value: number | null }[];
}

interface Trend {
  metric: string;
  machines: MachineTrend[];
}

interface ReportLists {
  new_regressions: Capped<ReportedFinding>;
  still_open: Capped<ReportedFinding>;
  fixed_regressions: Capped<ReportedFinding>;
  improvements: Capped<ReportedFinding>;
  trends: Capped<
    OnMachine & Movement & { metric: string; tests: number; points: { index: number }[] }
  >;
  failing_tests: Capped<OnMachine & { test: string; revision: string; new: boolean }>;
  quiet_machines: Capped<
    OnMachine & { revision: string; last_run_at: string; quiet_since: string; retired: boolean }
  >;
}

type ListName = keyof ReportLists;

interface SuiteReport extends ReportLists {
  suite: string;
  since: string;
  until: string;
  status: "clear" | "unchecked" | "attention";
  headline: string;
  unchecked: { reason: string; message: string; machines: Capped<OnMachine> }[];
  machines_measured: number;
  series_checked: number;
  series_too_new: number;
  main_metrics: string[];
  main_trends: (MachineTrend & { metric: string })[];
}

interface RecentSeries {
  test: string;
  metric: string;
  unit: string;
  revision: string | null;
  latest: number | null;
  change: number | null;
  open_regressions: number[];
  levels: (number | null)[];
}
