// What the server says of profiles, and what the extension and a profile's screen say to each other.
// Times are in nanoseconds. All text is plain, except that advice has code between backticks.

/** The server's command that answers with a Profile or a Problem, and marks the profile's source. */
export const openProfileCommand = "warplint.openProfile";

/** The server's command that takes those marks away. */
export const closeProfileCommand = "warplint.closeProfile";

/** The server's command that answers with the Comparison of two profiles, or a Problem. */
export const diffProfilesCommand = "warplint.diffProfiles";

export type Exporter = "nsys" | "ncu";

export interface Problem {
  readonly problem: string;
  /** The tool that could make the file readable. */
  readonly export?: Exporter;
}

interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Link {
  readonly label: string;
  readonly uri: string;
  readonly range: { readonly start: Position; readonly end: Position };
}

export interface Labelled {
  readonly label: string;
  readonly links: readonly Link[];
}

export interface Cause {
  readonly rule: string;
  readonly heading: string;
  readonly message: string;
  readonly advice: readonly string[];
  /** The percentage of the run that could be gained, or 0. */
  readonly share: number;
  readonly links: readonly Link[];
}

export interface Share {
  readonly label: string;
  readonly time: number;
  readonly percent: number;
  readonly idle: boolean;
}

export interface Kernel extends Labelled {
  readonly signature: string;
  readonly time: number;
  readonly percent: number;
  readonly calls: number;
  readonly registers: number;
  /** Percentages of the GPU's peaks. */
  readonly memory: number | null;
  readonly compute: number | null;
}

export interface PythonFunction extends Labelled {
  readonly host: number;
  readonly gpu: number;
  readonly idle: number;
  readonly calls: number;
}

/** One event, or `count` short ones. Its label is an index of the chart's. */
export type Bar = readonly [start: number, end: number, label: number, count: number];

export interface Lane {
  readonly name: string;
  readonly idle: boolean;
  /** In order, and not overlapping. */
  readonly bars: readonly Bar[];
}

export interface Chart {
  readonly length: number;
  readonly lanes: readonly Lane[];
  readonly labels: readonly Labelled[];
}

export interface Profile {
  readonly title: string;
  readonly headline: string;
  /** How many steps the kernels' and functions' figures add up, or 0. */
  readonly steps: number;
  readonly causes: readonly Cause[];
  readonly shares: readonly Share[];
  readonly kernels: readonly Kernel[];
  readonly functions: readonly PythonFunction[];
  readonly lines: readonly Labelled[];
  readonly chart: Chart | null;
  readonly next: string;
  readonly command: string;
  readonly notes: readonly string[];
}

export interface Change extends Labelled {
  readonly before: number;
  readonly after: number;
  readonly verdict: string;
  readonly why: readonly string[];
}

export interface Comparison {
  readonly headline: string;
  readonly ended: readonly Cause[];
  readonly begun: readonly Cause[];
  readonly remaining: readonly Cause[];
  readonly shares: readonly Change[];
  readonly kernels: readonly Change[];
  readonly notes: readonly string[];
}

/** What a screen shows. */
export type Content =
  | { readonly kind: "message"; readonly text: string; readonly offer?: string }
  | { readonly kind: "profile"; readonly profile: Profile }
  | { readonly kind: "comparison"; readonly title: string; readonly comparison: Comparison };

/** What a screen asks for. */
export type Request =
  | { readonly kind: "content" | "offer" | "compare" }
  | { readonly kind: "source"; readonly link: Link }
  | { readonly kind: "rule"; readonly rule: string }
  | { readonly kind: "copy"; readonly text: string };
