// Typing at a keyboard, with the brackets that VS Code closes by itself.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";
import type { Workbench } from "./workbench.ts";

const program = `__global__ void flip(int *x) {
__shared__ int tile[64];
int t = threadIdx.x;
tile[t] = x[t];
for (int i = 0; i < 4; i++) {
__syncthreads();
int other = tile[63 - t];
__syncthreads();
tile[t] = other + 1;
}
x[t] = tile[t];
}

void run(int *h) {
const int n = 64;
int *d;
if (cudaMalloc(&d, n * sizeof(int))) abort();
if (cudaMemcpy(d, h, n * sizeof(int), cudaMemcpyHostToDevice)) abort();
flip<<<1, 64>>>(d);
if (cudaGetLastError()) abort();
if (cudaFree(d)) abort();
}`;

const vscode: Installation = new Installation({
  // Enter must end a line, and not accept a word that the file already has.
  settings: { "editor.acceptSuggestionOnEnter": "off", "editor.acceptSuggestionOnCommitCharacter": false },
  prepare(folder: string): void {
    fs.writeFileSync(path.join(folder, "typed.cu"), "");
    fs.writeFileSync(path.join(folder, "leaky.cu"), "");
    fs.writeFileSync(path.join(folder, "ignored.cu"), "// warplint: ignore-file perfomance\n");
  },
});
const scenario = scenariosIn(vscode);

/** Types as a user does, who steps over the closing brace that VS Code has put on the next line. */
async function type(ui: Workbench, text: string): Promise<void> {
  for (const [i, line] of text.split("\n").entries()) {
    if (line === "}") {
      await ui.page.keyboard.press("Escape");
      await ui.page.keyboard.press("ArrowDown");
      await ui.page.keyboard.press("End");
    } else {
      await ui.page.keyboard.type(i === 0 ? line : `\n${line}`, { delay: 20 });
    }
  }
}

scenario("a correct program shows no warning while it is typed", async (ui) => {
  await ui.openFile("typed.cu");
  await ui.status.waitFor();
  const alarms = await ui.recordAlarms();
  await type(ui, program);
  await ui.saveChange();
  await ui.status.locator(".codicon-check").waitFor();
  assert.equal(vscode.read("typed.cu").replace(/^ +/gm, ""), program);
  assert.equal(await alarms(), 0);
});

scenario("deleting a barrier shows the race", async (ui) => {
  const alarms = await ui.recordAlarms();
  await ui.goToLine(8);
  await ui.page.keyboard.press("ControlOrMeta+Shift+k");
  await eventually(async () => {
    assert.ok((await alarms()) > 0);
  });
  await ui.run("File: Revert File");
});

scenario("a comment takes the check mark away until it has been analysed", async (ui) => {
  await ui.status.locator(".codicon-check").waitFor();
  await ui.goToLine(3);
  await ui.page.keyboard.press("End");
  const pencil = ui.status.locator(".codicon-edit").waitFor();
  await ui.page.keyboard.type(" // this thread's slot", { delay: 50 });
  await pencil;
  await ui.status.locator(".codicon-check").waitFor();
  await ui.run("File: Revert File");
});

scenario("a missing free shows after a pause", async (ui) => {
  await ui.openFile("leaky.cu");
  await type(ui, "void run() {\nint *d;\nif (cudaMalloc(&d, 4)) abort();");
  await ui.expectSquiggle("cudaMalloc", "warning");
});

scenario("a misspelt name in an ignore comment has a fix", async (ui) => {
  await ui.openFile("ignored.cu");
  await ui.expectSquiggle("perfomance", "info");
  await ui.quickFix("perfomance", "Change to performance");
  await ui.saveChange();
  assert.equal(vscode.read("ignored.cu"), "// warplint: ignore-file performance\n");
});
