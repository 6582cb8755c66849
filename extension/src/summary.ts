// Puts a status into words, so that a file with no findings can be told from one that was not understood.

import type { Coverage, Status } from "./protocol.ts";

export interface Summary {
  /** For the status bar. It may name icons, so it never holds text from a file. */
  readonly label: string;
  /** Plain text, never Markdown: it quotes names from files. */
  readonly tooltip: string;
}

const maxIncludesNamed = 8;
const maxKernelsNamed = 5;

/** Returns nothing for a document that does not concern warplint. */
export function summarize(status: Status): Summary | undefined {
  if (status.unchecked) {
    return unchecked(context(status));
  }
  switch (status.kind) {
    case "unrelated":
      // With a limit, the server gave up before it could tell.
      return status.limits.length > 0 ? unchecked(context(status)) : undefined;
    case "excluded":
      return unchecked(["This file is excluded, or warplint is turned off for it.", ...context(status)]);
    case "source":
      return analysed(status, source(status));
    case "log":
      return analysed(status, {
        brief: [count(status.findings, "finding")],
        full: [
          `Read as a log: ${count(status.reports, "tool report")}, ${count(status.commands, "command")}.`,
        ],
      });
    case "script":
      return analysed(status, {
        brief: [count(status.commands, "command")],
        full: [`Read as a script: ${count(status.commands, "command")} examined.`],
      });
  }
}

function unchecked(reasons: readonly string[]): Summary {
  return { label: "$(circle-slash) warplint: not checked", tooltip: lines(...reasons) };
}

/** What was understood: in phrases for the label, and in sentences for the tooltip. */
interface Account {
  readonly brief: string[];
  readonly full: string[];
}

function analysed(status: Status, { brief, full }: Account): Summary {
  const phrases = status.limits.length > 0 ? [...brief, "cut short"] : brief;
  return {
    label: `$(${icon(status)}) warplint: ${phrases.join(", ")}`,
    tooltip: lines(...tally(status), ...full, ...context(status)),
  };
}

function tally({ findings, hints, held, provisional }: Status): string[] {
  const found = count(findings, "finding") + (hints > 0 ? ` and ${count(hints, "hint")}` : "");
  if (held > 0) {
    return [`${found}.`, `${held} more will show when you pause or save.`];
  }
  return provisional ? [`${found} so far.`, "The check ends when you pause or save."] : [`${found}.`];
}

function source(status: Status): Account {
  const { kernels, functions, deviceFunctions, statements, skipped, missingIncludes, toolkit } = status;
  const brief = [extent(status)];
  const device = deviceFunctions > 0 ? `, ${count(deviceFunctions, "device function")}` : "";
  const full = [
    `Analysed ${count(kernels, "kernel")}${device} and ${count(functions, "host function")}.`,
    `Skipped ${skipped} of ${count(statements, "statement")}.`,
  ];
  const partial = partlyChecked(status);
  if (partial.length > 0) {
    brief.push(partial.length === kernels ? "checked in part" : `${partial.length} checked in part`);
    full.push(
      ...partial
        .slice(0, maxKernelsNamed)
        .map((c) => `${c.kernel}: ${c.gaps.map((gap) => gap.what).join("; ")}.`),
      "Hover over a kernel's name to see what was checked, and what would help.",
    );
  }
  if (skipped > 0) {
    brief.push(`${count(skipped, "statement")} skipped`);
  }
  if (missingIncludes.length > 0) {
    brief.push(`${count(missingIncludes.length, "include")} missing`);
    full.push(`Not found: ${some(missingIncludes)}. The setting warplint.includePaths says where to look.`);
  }
  if (toolkit !== "" && status.toolkitAssumed) {
    brief.push(`CUDA ${toolkit} assumed`);
    full.push(`Assumed CUDA ${toolkit}. The setting warplint.toolkit names another.`);
  } else if (toolkit !== "") {
    full.push(`Judged against CUDA ${toolkit}.`);
  }
  return { brief, full };
}

function extent({ kernels, functions, deviceFunctions, statements }: Status): string {
  if (kernels > 0) {
    return count(kernels, "kernel");
  }
  const defined = functions + deviceFunctions;
  return defined > 0 ? count(defined, "function") : count(statements, "statement");
}

function partlyChecked({ coverage = [] }: Status): Coverage[] {
  return coverage.filter((kernel) => kernel.gaps.length > 0);
}

/** The check mark is kept for a file that is both clean and wholly understood. */
function icon(status: Status): string {
  const { skipped, missingIncludes, limits, findings, held, provisional } = status;
  if (skipped > 0 || missingIncludes.length > 0 || limits.length > 0) {
    return "question";
  }
  if (held > 0 || (provisional && findings === 0)) {
    return "edit";
  }
  if (findings > 0) {
    return "search";
  }
  return partlyChecked(status).length > 0 ? "question" : "check";
}

function context({ limits, config, build }: Status): readonly string[] {
  return [
    ...limits,
    ...(config === "" ? [] : [`Configured by ${config}`]),
    ...(build === "" ? [] : [`Build options from ${build}`]),
  ];
}

function some(names: readonly string[]): string {
  const named = names.slice(0, maxIncludesNamed).join(", ");
  return names.length > maxIncludesNamed ? `${named} and ${names.length - maxIncludesNamed} more` : named;
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Keeps each sentence to one line, whatever a file name in it holds. */
export function lines(...sentences: string[]): string {
  return sentences.map((sentence) => sentence.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ")).join("\n");
}
