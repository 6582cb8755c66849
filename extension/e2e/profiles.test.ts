// Profiles, from their screen to the source. The scenarios share one window, and run in order.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import zlib from "node:zlib";
import { addCaptures } from "./captures.ts";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";

const markup = "<b>bold</b>";

const tools = fs.mkdtempSync(path.join(os.tmpdir(), "warplint-tools-"));
after(() => {
  fs.rmSync(tools, { recursive: true });
});

const vscode = new Installation({
  display: { viewport: { width: 1600, height: 1100 } },
  prepare(folder) {
    const write = (name: string, content: string | Buffer): void => {
      fs.writeFileSync(path.join(folder, name), content);
    };
    addCaptures(folder);
    write("report1.sqlite", zlib.gunzipSync(fs.readFileSync(path.join(folder, "host-sort.sqlite.gz"))));
    write("data.json", '{"traceEvents": []}');
    write(
      "kernels.csv",
      `ID,Kernel Name,gpu__time_duration.sum,device__attribute_display_name\n,,us,\n0,k,5,${markup}\n`,
    );
    write("run.nsys-rep", "NVIDIA\0\0\0\0\x01\x02\0\0");
    // It stands in for nsys, whose seventh argument is the file to write.
    fs.writeFileSync(path.join(tools, "nsys"), `#!/bin/sh\ncp "${folder}/report1.sqlite" "$7"\n`, {
      mode: 0o755,
    });
  },
  settings: { "warplint.nsysPath": path.join(tools, "nsys") },
});
const scenario = scenariosIn(vscode);

scenario("a report leads to the line of its bank conflict, where the fix applies", async (ui) => {
  const screen = await ui.openProfile("flip.ncu-rep");
  await screen.getByRole("heading", { name: /^Bank conflicts in flip/ }).waitFor();
  await screen.getByRole("row", { name: /^flip .* 85% 19% 2 32$/ }).waitFor();
  await screen.getByRole("button", { name: "flip.cu:14", exact: true }).click();
  await ui.expectActive("flip.cu");

  await ui.lenses.getByText("100% of bank conflicts (32-way)").waitFor();
  await ui.expectSquiggle("tile[threadIdx.x][row]", "info");
  const hover = await ui.hover("tile[threadIdx.x][row]");
  assert.match(hover, /32-way bank conflict in .* \(confirmed by flip\.ncu-rep\)/);
  assert.match(hover, /lanes\s0-31\s+█·{31}/);
  await ui.keepPicture("profile-report");
  await eventually(async () => {
    await ui.hover("tile[threadIdx.x][row]");
    await ui.expectHoverToFit();
  });
  await ui.quickFix("tile[threadIdx.x][row]", "Pad each row of tile by one element");
  await ui.saveChange();
  assert.match(vscode.read("flip.cu"), /tile\[32\]\[32 \+ 1\]/);
  await ui.run("View: Close All Editors");
});

scenario("a comparison says which cause ended, and which metric shows it", async (ui) => {
  await ui.run("warplint: Compare Profiles");
  await ui.pick("Profile before the change", "flip.ncu-rep");
  await ui.pick("Profile after the change", "flip-padded.ncu-rep");
  await ui.screen.getByRole("heading", { name: /^The GPU's time went from 690 µs to .* less\.$/ }).waitFor();
  await ui.screen.getByRole("listitem").getByText("Bank conflicts in flip").waitFor();
  await ui.screen.getByText("excess shared wavefronts 94% → 0%").waitFor();
  await ui.keepPicture("profile-comparison");
  await ui.run("View: Close All Editors");
});

scenario("a trace's idle gap leads to its Python function, by keyboard", async (ui) => {
  const screen = await ui.openProfile("metric.pt.trace.json.gz");
  await screen.getByRole("button", { name: "Launches" }).press("Enter");
  await screen
    .getByRole("columnheader", { name: "Launches" })
    .and(screen.locator("[aria-sort=descending]"))
    .waitFor();
  const launches = await screen.locator("table").first().locator("td:nth-child(4)").allInnerTexts();
  assert.deepEqual(
    launches.map(Number),
    launches.map(Number).toSorted((a, b) => b - a),
  );

  const timeline = screen.getByRole("application");
  const whole = (await timeline.getAttribute("data-view")) ?? "";
  await timeline.dragTo(timeline, { sourcePosition: { x: 300, y: 40 }, targetPosition: { x: 600, y: 40 } });
  await screen.locator(`.timeline:not([data-view="${whole}"])`).waitFor();
  await timeline.press("0");
  await screen.locator(`.timeline[data-view="${whole}"]`).waitFor();
  await ui.page.mouse.move(0, 0);
  await eventually(async () => {
    await timeline.press("ArrowDown");
    await timeline.press("ArrowRight");
    assert.match(
      await screen.locator(".readout").innerText(),
      /ms: idle while the host computes in edit_distance/,
    );
  });
  await timeline.press("+");
  await screen.locator(`.timeline:not([data-view="${whole}"])`).waitFor();
  await timeline.press("Enter");
  await ui.expectActive("train.py");
  await ui.expectSquiggle("def edit_distance", "info");
  await ui.lenses.getByText(/ms a step on the host, GPU idle for/).waitFor();
  await ui.keepPicture("profile-trace");
  await ui.run("View: Close All Editors");
  await eventually(async () => {
    assert.equal((await ui.problemCounts()).info, 0);
  });
});

scenario("an export of nsys gets the screen, and other JSON stays text", async (ui) => {
  await ui.openFile("data.json");
  const screen = await ui.openProfile("report1.sqlite");
  await screen.getByText("while the host works in sortParticles").waitFor();
  await ui.openFile("data.json");
  await ui.run("View: Close All Editors");
});

scenario("a text report is shown on request, with its names as text", async (ui) => {
  await ui.openFile("kernels.csv");
  await ui.run("warplint: Show Profile");
  await ui.screen.getByText(`Nsight Compute, ${markup}`).waitFor();
  await ui.run("View: Close All Editors");
});

scenario("an .nsys-rep is exported only on a click", async (ui) => {
  const screen = await ui.openProfile("run.nsys-rep");
  const offer = screen.getByRole("button", { name: "Export with nsys" });
  await offer.waitFor();
  assert.equal(fs.existsSync(path.join(vscode.folder, "run.nsys-rep.sqlite")), false);
  await offer.click();
  await ui.expectActive("run.nsys-rep.sqlite");
});
