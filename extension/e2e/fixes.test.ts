// Quick fixes: one that fits its place is applied, and one that would do harm is not offered.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";

const branches = `#define VERIFY(x) { report((x), __LINE__); }
void report(cudaError_t status, int line);
void clear(float *p, bool waits) {
  if (waits)
    cudaMemset(p, 0, 4);
  else
    VERIFY(cudaMemsetAsync(p, 0, 4));
}
`;

const harmful = `#define RAISE(x) do { if ((x) != cudaSuccess) throw 1; } while (0)
struct Stream {
  void wait() { RAISE(cudaStreamSynchronize(0)); }
  ~Stream() { cudaDeviceSynchronize(); }
};
int freedLater() {
  float *later;
  if (cudaMalloc((void **) &later, 4)) return 1;
  int failed = cudaFree(&later);
  return failed + cudaFree(later);
}
int freedOnce() {
  float *once;
  if (cudaMalloc((void **) &once, 4)) return 1;
  return cudaFree(&once);
}
`;

const vscode: Installation = new Installation({
  prepare(folder: string): void {
    fs.writeFileSync(path.join(folder, "branches.cu"), branches);
    fs.writeFileSync(path.join(folder, "harmful.cu"), harmful);
  },
});
const scenario = scenariosIn(vscode);

scenario("a call is wrapped in the file's macro, with braces before an else", async (ui) => {
  await ui.openFile("branches.cu");
  await ui.expectSquiggle("cudaMemset(", "info");
  await ui.quickFix("cudaMemset(", "Check it with VERIFY");
  await ui.saveChange();
  assert.equal(
    vscode.read("branches.cu"),
    branches.replace("cudaMemset(p, 0, 4);", "{ VERIFY(cudaMemset(p, 0, 4)); }"),
  );
  await ui.expectSquiggle("cudaMemset(", "none");
});

scenario("a macro that throws is not offered in a destructor", async (ui) => {
  await ui.openFile("harmful.cu");
  await ui.expectSquiggle("cudaDeviceSynchronize", "info");
  const menu: string = await ui.quickFixMenu("cudaDeviceSynchronize", "Ignore unchecked-call");
  assert.match(menu, /Discard it on purpose/);
  assert.doesNotMatch(menu, /Check it with/);
});

scenario("a fix that would add a double free is withdrawn", async (ui) => {
  assert.match(await ui.quickFixMenu("&once)", "Ignore mismatched-free"), /Pass once/);
  assert.doesNotMatch(await ui.quickFixMenu("&later)", "Ignore mismatched-free"), /Pass later/);
});
