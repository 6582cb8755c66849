import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, it } from "node:test";
import { exportPath, runExport } from "./profileExport.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warplint-export-"));
after(() => {
  fs.rmSync(folder, { recursive: true });
});

function tool(name: string, script: string): string {
  fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return path.join(folder, name);
}

const { signal } = new AbortController();

it("passes a report's name as one argument, whatever it holds", async () => {
  const report = path.join(folder, "a $HOME; b.ncu-rep");
  await runExport("ncu", tool("ncu", 'printf "%s|" "$@"'), report, signal);
  assert.equal(fs.readFileSync(exportPath("ncu", report), "utf8"), `--import|${report}|--page|raw|--csv|`);
});

it("says why an export failed", async () => {
  const report = path.join(folder, "run.nsys-rep");
  await assert.rejects(
    runExport("nsys", tool("nsys", "echo too new >&2; exit 1"), report, signal),
    /: too new$/,
  );
  await assert.rejects(runExport("nsys", path.join(folder, "absent"), report, signal), /warplint\.nsysPath/);
});
