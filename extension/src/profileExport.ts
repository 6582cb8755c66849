// Runs the user's own nsys or ncu, to export a report that only it can read. No shell is involved.

import { execFile } from "node:child_process";
import fs from "node:fs/promises";
import os from "node:os";
import { promisify } from "node:util";
import type { Exporter } from "./profileViews.ts";

const largestPage = 512 * 1024 * 1024;

/** The file that an export writes. No profiler gives a file of its own such a name. */
export function exportPath(tool: Exporter, report: string): string {
  return report + (tool === "nsys" ? ".sqlite" : ".csv");
}

/** Exports a report, whose path is absolute, with a program that is a path or a name on PATH. */
export async function runExport(
  tool: Exporter,
  program: string,
  report: string,
  signal: AbortSignal,
): Promise<void> {
  const output = exportPath(tool, report);
  const args =
    tool === "nsys"
      ? ["export", "--type", "sqlite", "--force-overwrite", "true", "--output", output, report]
      : ["--import", report, "--page", "raw", "--csv"];
  try {
    // A link in its place would lead the write elsewhere. Windows would look for the program in the working folder.
    await fs.rm(output, { force: true });
    const { stdout } = await promisify(execFile)(program, args, {
      cwd: os.homedir(),
      signal,
      maxBuffer: largestPage,
    });
    if (tool === "ncu") {
      await fs.writeFile(output, stdout);
    }
  } catch (cause) {
    const {
      code,
      stdout = "",
      stderr = "",
      message,
    } = cause as Error & Partial<Record<"code" | "stdout" | "stderr", string>>;
    const reason =
      code === "ENOENT"
        ? `it was not found. Set warplint.${tool}Path.`
        : (stderr + stdout).trim().slice(-500) || message;
    throw new Error(`${program} could not export the report: ${reason}`, { cause });
  }
}
