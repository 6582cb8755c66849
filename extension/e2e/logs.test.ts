// Logs, and the commands that bring them in. The scenarios share one window, and run in order.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";

const vscode = new Installation({
  prepare(folder) {
    const steps = `${"a step that went well ".repeat(40)}\n`.repeat(70_000); // 62 MB
    fs.writeFileSync(path.join(folder, "huge.log"), `${steps}CUDA error: out of memory\n`);
    for (const rank of [0, 1]) {
      const timeout = `[Rank ${rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE)`;
      fs.writeFileSync(path.join(folder, `slurm-7-${rank}.out`), `${timeout}\n`);
    }
    fs.writeFileSync(path.join(folder, "slurm-7-2.out"), "CUDA error: out of memory\n");
  },
  settings: {
    "terminal.integrated.defaultProfile.linux": "bash",
    "terminal.integrated.gpuAcceleration": "off",
    "workbench.editorLargeFileConfirmation": 1024,
  },
});
const scenario = scenariosIn(vscode);

scenario("a sanitizer's log leads to its source line, where the fix applies", async (ui) => {
  await ui.openFile("brighten.log");
  await ui.expectSquiggle("Invalid __global__ read", "error");
  await ui.followLink("/builds/imaging/brighten.cu:6", "brighten.cu");
  await ui.page.locator(".statusbar").getByText("Ln 6, Col 3").waitFor();

  await ui.expectSquiggle("pixels[i]", "error");
  const hover = await ui.hover("pixels[i]");
  assert.equal(hover.match(/has no bounds check/g)?.length, 1);
  assert.match(hover, /confirmed by brighten\.log/);
  // While VS Code is still starting, a hover can come without its quick fixes.
  await eventually(async () => {
    await ui.hover("pixels[i]");
    await ui.expectHoverToFit();
  });
  await ui.quickFix("pixels[i]", /i [<>]=? n/);
  await ui.saveChange();
  assert.match(vscode.read("brighten.cu"), /if \(i [<>]=? n\)[^}]*pixels\[i\] \*= gain;/);
  await ui.expectSquiggle("*= gain", "info");
});

scenario("a kernel's lens leads back to the log, and closing the log clears its marks", async (ui) => {
  await ui.lenses.getByText("brighten.log: 8 registers").click();
  await ui.expectActive("brighten.log");

  await ui.closeEditor();
  await ui.expectActive("brighten.cu");
  await ui.expectSquiggle("*= gain", "none");
  await ui.lenses.first().waitFor({ state: "detached" });
});

scenario("tool output is highlighted", async (ui) => {
  await ui.openFile("brighten.log");
  await eventually(async () => {
    assert.notEqual(await ui.colorOf("Invalid __global__ read"), await ui.colorOf("by thread"));
  });
});

scenario("the terminal's last output is explained, and the clipboard is kept", async (ui) => {
  await ui.page.evaluate(() => navigator.clipboard.writeText("mine"));
  await ui.runInTerminal("tail -n 1 nvprof.log", "unified memory profiling failed");
  await ui.run("warplint: Explain Terminal Output");
  await ui.expectActive("terminal.log");
  await ui.expectSquiggle("unified memory profiling failed", "error");
  assert.equal(await ui.clipboard(), "mine");
});

scenario(
  "long output opens at its cause, after a bare Enter too, and closes without a question",
  async (ui) => {
    await ui.closeEditor();
    await ui.typeInTerminal("seq 1500; tail -n 1 huge.log; seq 1500; echo 'all' 'done'");
    await ui.panel.locator(".xterm-rows").getByText("all done").waitFor();
    await ui.typeInTerminal("");
    await ui.run("warplint: Explain Terminal Output");
    await ui.page.locator(".statusbar").getByText("Ln 1502,").waitFor();
    await ui.expectSquiggle("out of memory", "error");
    assert.equal(await ui.notifications.count(), 0);
    await ui.closeEditor();
    await ui.page.locator('.tab[data-resource-name="terminal.log"]').waitFor({ state: "detached" });
  },
);

scenario("a command that still runs is explained, and clean output is said to be", async (ui) => {
  await ui.typeInTerminal("echo 'still' 'running'; sleep 600");
  await ui.panel.locator(".xterm-rows").getByText("still running").waitFor();
  await ui.run("warplint: Explain Terminal Output");
  await ui.notifications.getByText("found no failure").waitFor();
  await ui.expectSquiggle("still running", "none");
  await ui.run("Notifications: Clear All Notifications");
  await ui.closeEditor();
});

scenario("the terminal's selection is explained in place of the last command", async (ui) => {
  await ui.focusTerminal();
  await ui.run("Terminal: Select All");
  await ui.run("warplint: Explain Terminal Output");
  await ui.notifications.getByText("found no failure").waitFor();
  await ui.page.keyboard.press("ControlOrMeta+End");
  await ui.expectSquiggle("all done", "none"); // from the command before
  await ui.run("Notifications: Clear All Notifications");
  await ui.run("Terminal: Kill All Terminals");
  await ui.run("View: Close All Editors");
});

scenario("a previewed log stays open when its finding on the source is clicked", async (ui) => {
  await ui.page.locator(".explorer-folders-view").getByRole("treeitem", { name: "brighten.log" }).click();
  await ui.run("Problems: Focus on Problems View");
  await ui.panel.getByText(/brighten\.log is older than this file/).click();
  await ui.expectActive("brighten.cu");
  await ui.page.locator('.tab[data-resource-name="brighten.log"]').waitFor();
  await ui.panel.getByText(/brighten\.log is older than this file/).waitFor();
  await ui.run("View: Close All Editors");
});

scenario("each log of a job shows its own failure, and the digest starts with the cause", async (ui) => {
  await ui.openFile("slurm-7-1.out");
  await ui.expectSquiggle("Watchdog", "info");
  assert.match(await ui.hover("Watchdog"), /consequence of another failure in slurm-7-2\.out/);
  await ui.run("warplint: Digest This Log");
  await ui.expectActive("slurm-7-1.out.digest.log");
  await ui.page.locator(".view-line", { hasText: /^slurm-7-2\.out:1:.*error/ }).waitFor();
  await ui.run("View: Close All Editors");
});

scenario("a pasted log is digested", async (ui) => {
  await ui.paste("CUDA error: out of memory");
  await ui.run("warplint: Digest This Log");
  await ui.followLink("<pasted>:1:", "Untitled-1");
  await ui.run("View: Revert and Close Editor");
});

scenario("checking the workspace lists the findings of files that are not open", async (ui) => {
  await ui.run("warplint: Check Workspace");
  await ui.notifications.getByText(/warplint checked \d+ files: \d+ findings/).waitFor();
  await ui.problemsOf("huge.log").waitFor();
  await ui.run("warplint: Clear Workspace Findings");
  await ui.problemsOf("huge.log").waitFor({ state: "detached" });
});

scenario("a log too large for VS Code to share is digested, with its own line numbers", async (ui) => {
  await ui.openFile("huge.log");
  await ui.status.getByText("too large").click();
  await ui.expectActive("huge.log.digest.log");
  await ui.followLink("huge.log:70001:", "huge.log");
  await ui.page.locator(".statusbar").getByText("Ln 70001").waitFor();
});
