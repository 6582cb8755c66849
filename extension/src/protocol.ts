// What warplint adds to the Language Server Protocol.

/** The client's `experimental` capabilities. */
export const capabilities = {
  warplint: { status: true, copyCommand: true, saveCommand: true, scan: true, rulePages: true },
};

/** The client-side command behind fixes that are text to copy. Its one argument is the text. */
export const copyCommand = "warplint.copyText";

/** The client-side command that follows an edit to .warplint.toml. Its one argument is the file's URI. */
export const saveCommand = "warplint.saveFile";

/** The client-side command behind a hover's link. Its one argument is a rule's id. */
export const openRuleCommand = "warplint.openRule";

/** The server's command that answers with a rule's page, in Markdown. */
export const explainCommand = "warplint.explain";

/** The server's command that checks every file of the workspace. It answers with a Scan. */
export const scanCommand = "warplint.scanWorkspace";

export interface Scan {
  readonly files: number;
  readonly findings: number;
  /** Files and folders that could not be analysed. */
  readonly unread: number;
  /** Why the workspace, or a folder of it, is not checked, in a sentence each. */
  readonly problems?: readonly string[];
}

/** The notification that brings a Scan, whenever a change to the workspace alters it. */
export const scanMethod = "warplint/scan";

/** The server's command that withdraws the findings of the last scan. */
export const forgetScanCommand = "warplint.forgetScan";

/** The server's command that reads the file, folder or open document at a URI. It answers with a Digest. */
export const digestCommand = "warplint.digest";

export interface Digest {
  /** The report, as the command line prints it. */
  readonly text: string;
  /** The folder at which its relative paths start. */
  readonly root: string;
}

/** What a digest calls a document that has no file. */
export const pastedName = "<pasted>";

/** The notification that follows each analysis. */
export const statusMethod = "warplint/status";

export interface Coverage {
  readonly kernel: string;
  readonly checked: readonly string[];
  readonly gaps: readonly { readonly what: string; readonly remedy: string }[];
}

/** How much of a document the server understood. */
export interface Status {
  readonly uri: string;
  readonly version: number;
  readonly kind: "unrelated" | "source" | "log" | "script" | "excluded";
  /** Those that Problems lists, which hints are not. */
  readonly findings: number;
  readonly hints: number;
  /** Findings that wait for the user to stop typing. */
  readonly held: number;
  /** Some of the analysis waits for that too. An older server does not say. */
  readonly provisional?: boolean;
  /** Host functions. */
  readonly functions: number;
  readonly deviceFunctions: number;
  readonly kernels: number;
  readonly statements: number;
  /** Statements that could not be read. */
  readonly skipped: number;
  readonly missingIncludes: readonly string[];
  /** What was checked in each kernel. An older server sends none. */
  readonly coverage?: readonly Coverage[];
  /** The release that source was judged against, or "". */
  readonly toolkit: string;
  readonly toolkitAssumed: boolean;
  /** The path of the compile_commands.json or CMakeLists.txt that was consulted, or "". */
  readonly build: string;
  /** Tool reports recognised in a log. */
  readonly reports: number;
  readonly commands: number;
  /** What cut the analysis short, in a sentence each. */
  readonly limits: readonly string[];
  /** The limit that kept the whole document from being checked, if one did. */
  readonly unchecked?: string;
  /** The path of the .warplint.toml that applies, or "". */
  readonly config: string;
}
