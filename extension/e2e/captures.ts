import fs from "node:fs";
import path from "node:path";
import { root } from "../scripts/paths.ts";

/** Copies the captured timelines into a folder, with the programs that they name. */
export function addCaptures(folder: string): void {
  fs.copyFileSync(path.join(root, "tools", "workloads", "train.py"), path.join(folder, "train.py"));
  fs.cpSync(path.join(root, "testdata", "profiles"), folder, { recursive: true });
}
