// Puts a scan into words, so that a clean workspace can be told from one that was not checked.

import type { Scan } from "./protocol.ts";
import { count, lines, type Summary } from "./summary.ts";

export interface ScanSummary extends Summary {
  /** For a notification. */
  readonly message: string;
  /** Whether every file was checked. */
  readonly complete: boolean;
}

export function summarizeScan({ files, findings, unread, problems = [] }: Scan): ScanSummary {
  const reasons: string[] = [...problems];
  if (unread > 0) {
    reasons.push(`${count(unread, "file")} could not be checked; Problems says why.`);
  }
  const complete = reasons.length === 0;
  if (files === 0 && !complete) {
    const label = "$(warning) warplint: workspace not checked";
    return { label, tooltip: lines(...reasons), message: inert(`warplint: ${reasons.join(" ")}`), complete };
  }
  const total = `warplint checked ${count(files, "file")}: ${count(findings, "finding")}.`;
  const label = complete
    ? `$(checklist) warplint: ${count(findings, "finding")} in the workspace`
    : `$(warning) warplint: ${count(findings, "finding")}, workspace partly checked`;
  return {
    label,
    tooltip: lines(total, ...reasons, "The list follows every change, until Clear Workspace Findings."),
    message: inert([total, ...reasons].join(" ")),
    complete,
  };
}

/** A notification makes a link of [text](command:name), which a file's name or text could spell. */
function inert(message: string): string {
  return lines(message).replaceAll("](", "] (");
}
