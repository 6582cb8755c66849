// Hovers, in a laptop's window. The scenarios share it, and run in order.

import assert from "node:assert/strict";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";

const scenario = scenariosIn(new Installation({ display: { viewport: { width: 1366, height: 768 } } }));

scenario("a hover fits in its box, with Quick Fix in view", async (ui) => {
  for (const [file, text] of [
    ["nvprof.log", "unified memory profiling failed"],
    ["brighten.log", "Invalid __global__ read"],
    ["brighten.cu", "pixels[i]"],
    ["profile.sh", "--unified-memory-profiling"],
    ["smooth.cu", "n, cudaMemcpyHostToDevice"],
  ] as const) {
    await ui.openFile(file);
    await ui.squiggles.first().waitFor();
    // While VS Code is still starting, a hover can come without its quick fixes.
    await eventually(async () => {
      assert.match(await ui.hover(text), /Full explanation/);
      await ui.expectHoverToFit();
    });
  }
});

scenario("its link opens the rule's page inside VS Code", async (ui) => {
  await ui.clickInHover("Full explanation");
  const page = ui.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await page.getByRole("heading", { name: "An element count is passed as a byte count" }).waitFor();
  await page.getByRole("heading", { name: "Exceptions" }).waitFor();
});

scenario("so does the rule's id in Problems", async (ui) => {
  await ui.run("Problems: Focus on Problems View");
  await ui.panel.getByText("sanitizer-invalid-access").click();
  await ui.page.locator(".tab", { hasText: "sanitizer-invalid-access.md" }).waitFor();
});
