// The packaged extension, as a user meets it. The scenarios share one window, and run in order.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";
import type { Workbench } from "./workbench.ts";

const vscode: Installation = new Installation({
  prepare(folder) {
    fs.writeFileSync(path.join(folder, "queue.cpp"), "int main() { return undeclared(); }\n");
    fs.writeFileSync(path.join(folder, ".warplint.toml"), "");
    vscode.configure({});
  },
});
const scenario = scenariosIn(vscode);

scenario("a source file gets a squiggle, a hover and a fix", async (ui) => {
  const before = vscode.read("smooth.cu");
  await ui.openFile("smooth.cu");
  await ui.expectSquiggle("cudaThreadSynchronize", "warning");

  const hover = await ui.hover("cudaThreadSynchronize");
  assert.match(hover, /warplint\(?removed-api/);
  assert.match(hover, /Full explanation/);

  await ui.quickFix("cudaThreadSynchronize", "Replace with cudaDeviceSynchronize");
  await ui.saveChange();
  assert.equal(vscode.read("smooth.cu"), before.replace("cudaThreadSynchronize", "cudaDeviceSynchronize"));
  await ui.expectSquiggle("cudaDeviceSynchronize", "none");
});

scenario("a log gets a squiggle, a hover and a fix to the command that it quotes", async (ui) => {
  const before = vscode.read("nvprof.log");
  await ui.openFile("nvprof.log");
  await ui.expectSquiggle("unified memory profiling failed", "error");
  assert.match(
    await ui.hover("unified memory profiling failed"),
    /--unified-memory-profiling off[^]*Full explanation/,
  );

  await ui.quickFix("unified memory profiling failed", /--unified-memory-profiling off/);
  await ui.saveChange();
  assert.equal(
    vscode.read("nvprof.log"),
    before.replace("$ nvprof", "$ nvprof --unified-memory-profiling off"),
  );
});

scenario("a script is checked", async (ui) => {
  await ui.openFile("profile.sh");
  await ui.expectSquiggle("--unified-memory-profiling", "warning");
});

scenario("a pasted log is checked, and its fix is copied", async (ui) => {
  await ui.paste(
    "==7== NVPROF is profiling process 7, command: ./solver\n======== Error: unified memory profiling failed.",
  );
  await ui.expectSquiggle("unified memory profiling failed", "error");
  await ui.quickFix("unified memory profiling failed", "Run this");
  await eventually(async () => {
    assert.equal(await ui.clipboard(), "nvprof --unified-memory-profiling off ./solver");
  });
});

scenario("the status item says what was understood", async (ui) => {
  await ui.openFile("smooth.cu");
  await ui.status.getByText("warplint: 1 kernel, CUDA 13.0 assumed").waitFor();
  assert.match(await ui.statusTooltip(), /1 kernel and 2 host functions\.\nSkipped 0 of \d+ statements/);
});

scenario("an unrelated file shows nothing", async (ui) => {
  await ui.openFile("queue.cpp");
  await ui.status.waitFor({ state: "hidden" });

  // Typing CUDA and taking it back proves that the silence is the server's verdict, and not a delay.
  await ui.page.keyboard.insertText("int wait() { return cudaThreadSynchronize(); }\n");
  await ui.expectSquiggle("cudaThreadSynchronize", "warning");
  await ui.status.waitFor();
  await ui.run("File: Revert File");
  await ui.status.waitFor({ state: "hidden" });
  await ui.squiggles.first().waitFor({ state: "detached" });
});

scenario("a setting takes effect at once", async (ui) => {
  await ui.openFile("smooth.cu");
  await ui.expectSquiggle("cudaMalloc(&d_out", "info");
  vscode.configure({ "warplint.rules": { "error-handling": "error" } });
  await ui.expectSquiggle("cudaMalloc(&d_out", "error");
  vscode.configure({ "warplint.enable": false });
  await ui.status.getByText("warplint: not checked").waitFor();
  await ui.expectSquiggle("cudaMalloc(&d_out", "none");
  vscode.configure({});
  await ui.expectSquiggle("cudaMalloc(&d_out", "info");
});

scenario("an unsaved edit to .warplint.toml takes effect", async (ui) => {
  await ui.openFile(".warplint.toml");
  await ui.page.keyboard.insertText('toolkit = "12.4"');
  await ui.openFile("smooth.cu");
  await eventually(async () => {
    assert.match(await ui.statusTooltip(), /Judged against CUDA 12\.4/);
  });
});

scenario("the restart command replaces the server", async (ui) => {
  await expectNewServer(ui, () => ui.run("warplint: Restart Server"));
});

scenario("a server that dies is replaced", async (ui) => {
  await expectNewServer(ui, (pid) => process.kill(pid, "SIGKILL"));
});

scenario("a server that cannot start gets one clear message, until the setting is corrected", async (ui) => {
  const absent = path.join(vscode.folder, "absent");
  await ui.openFile("smooth.cu");
  vscode.configure({ "warplint.server.path": absent });
  await ui.notifications.getByText(`warplint cannot start: ${absent} was not found.`).waitFor();
  await ui.status.getByText("warplint: not running").waitFor();
  await ui.squiggles.first().waitFor({ state: "detached" });
  assert.equal(await ui.notifications.filter({ hasText: "warplint" }).count(), 1);

  vscode.configure({});
  await ui.status.getByText("1 kernel").waitFor();
  await ui.squiggles.first().waitFor();
});

scenario("the log command shows the server's log", async (ui) => {
  await ui.run("warplint: Show Server Log");
  await ui.panel
    .getByText(/Starting\swarplint\s\d/)
    .first()
    .waitFor();
});

async function expectNewServer(ui: Workbench, end: (pid: number) => unknown): Promise<void> {
  await ui.openFile("smooth.cu");
  await ui.status.waitFor();
  const [old] = vscode.serverPids();
  assert.ok(old, "no server runs");
  await end(old);
  await eventually(() => {
    const pids = vscode.serverPids();
    assert.equal(pids.length, 1);
    assert.notEqual(pids[0], old);
  });
  assert.match(await ui.hover("cudaMalloc(&d_out"), /Full explanation/);
}
