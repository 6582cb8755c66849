// The Problems panel after Check Workspace. The scenarios share one window, and run in order.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";
import type { Workbench } from "./workbench.ts";

const removedCall = "int wait() { return cudaThreadSynchronize(); }\n";
const overrun = `#include "size.h"
int fill(float *h) {
  float *d;
  if (cudaMalloc(&d, 64)) return 1;
  int failed = cudaMemcpy(d, h, SIZE, cudaMemcpyHostToDevice);
  return cudaFree(d) || failed;
}
`;

const vscode: Installation = new Installation({
  prepare(): void {
    write("src/wait.cu", removedCall);
    write("src/fill.cu", overrun);
    write("src/size.h", "#define SIZE 128\n");
    write("release.cu", `${removedCall}void release(float *d) { cudaFree(d); }\n`);
  },
});
const scenario = scenariosIn(vscode);

function at(name: string): string {
  return path.join(vscode.folder, name);
}

function write(name: string, text: string): void {
  fs.mkdirSync(path.dirname(at(name)), { recursive: true });
  fs.writeFileSync(at(name), text);
}

/** Waits until Problems and the status bar count what the command finds, and returns that count. */
async function expectAgreement(ui: Workbench): Promise<number> {
  const expected = vscode.check();
  await eventually(async () => {
    assert.deepEqual(await ui.problemCounts(), expected);
  });
  const total = expected.error + expected.warning + expected.info;
  await ui.workspaceStatus.getByText(`${total} findings in the workspace`).waitFor();
  return total;
}

scenario("Problems follows new files, renames, deletions and headers", async (ui) => {
  await ui.run("warplint: Check Workspace");
  const total = await expectAgreement(ui);

  write("lib/more.cu", removedCall);
  assert.equal(await expectAgreement(ui), total + 1);
  fs.renameSync(at("src"), at("gpu"));
  await ui.problemsOf("fill.cu").filter({ hasText: "gpu" }).waitFor();
  write("gpu/size.h", "#define SIZE 64\n");
  assert.equal(await expectAgreement(ui), total);
  write(".gitignore", "lib\n");
  assert.equal(await expectAgreement(ui), total - 1);
  fs.rmSync(at("gpu"), { recursive: true });
  assert.equal(await expectAgreement(ui), total - 2);
});

scenario("a mistake in the configuration stops the check, says so, and has a fix", async (ui) => {
  write(".warplint.toml", 'exclud = ["*.log"]\n');
  await ui.workspaceStatus.getByText("workspace not checked").waitFor();
  await ui.problemsOf(".warplint.toml").waitFor();
  await ui.run("warplint: Check Workspace");
  await ui.notifications.getByText(".warplint.toml has a mistake").waitFor();

  await ui.openFile(".warplint.toml");
  await ui.quickFix("exclud", "Change to exclude");
  await ui.saveChange();
  await ui.closeEditor();
  await expectAgreement(ui);
});

scenario("each rule that is ignored in the project is saved", async (ui) => {
  await ui.openFile("release.cu");
  for (const [text, rule] of [
    ["cudaThreadSynchronize", "removed-api"],
    ["cudaFree", "unchecked-call"],
  ] as const) {
    await ui.quickFix(text, `Ignore ${rule} in this project`);
    await eventually(() => {
      assert.ok(vscode.read(".warplint.toml").includes(`${rule} = "off"`));
    });
    await ui.expectSquiggle(text, "none");
  }
  await ui.run("View: Close All Editors");
  await expectAgreement(ui);
});

scenario("the list comes back after a restart, a crash and a reload", async (ui) => {
  const ends: ((pid: number) => unknown)[] = [
    () => ui.run("warplint: Restart Server"),
    (pid) => process.kill(pid, "SIGKILL"),
    () => ui.reload(),
  ];
  for (const [i, end] of ends.entries()) {
    const [old] = vscode.serverPids();
    assert.ok(old, "no server runs");
    await end(old);
    await eventually(() => {
      assert.ok(vscode.serverPids().some((pid) => pid !== old));
    });
    write(`fill${i}.cu`, overrun.replace("SIZE", "128"));
    await expectAgreement(ui);
  }
});

scenario("a cancelled check says so, and leaves no part of its list", async (ui) => {
  // Enough work that it cannot end before the click.
  const busy = Array.from({ length: 400 }, (_, i) => overrun.replace("fill", `fill${i}`)).join("");
  await ui.run("warplint: Clear Workspace Findings");
  await ui.workspaceStatus.waitFor({ state: "hidden" });
  write("many/0.cu", busy);
  for (let i = 1; i < 5000; i++) {
    fs.linkSync(at("many/0.cu"), at(`many/${i}.cu`));
  }
  await ui.run("warplint: Check Workspace");
  // VS Code can lose a click on a notification that it is still drawing.
  const cancel = ui.notifications.getByRole("button", { name: "Cancel" });
  await ui.notifications.getByText("files checked").waitFor();
  await eventually(async () => {
    await cancel.click({ timeout: 2000 });
    await cancel.waitFor({ state: "hidden", timeout: 2000 });
  });
  await ui.notifications.getByText("the check of the workspace was cancelled").waitFor();
  await eventually(async () => {
    assert.deepEqual(await ui.problemCounts(), { error: 0, warning: 0, info: 0 });
  });
});
