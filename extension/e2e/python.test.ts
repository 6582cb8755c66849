// Python, in a file and in a notebook. The scenarios share one window, and run in order.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";

const imports = "from torch.cuda import Event\nfirst, last = Event(True), Event(True)";
const timing = "first.record()\nlast.record()\nprint(first.elapsed_time(last))";

interface Cell {
  readonly cell_type: string;
  readonly source: string | string[];
}

function notebook(...cells: Cell[]): string {
  const unrun = { metadata: {}, outputs: [], execution_count: null };
  return JSON.stringify({
    cells: cells.map((cell) => ({ ...cell, ...unrun })),
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 4,
  });
}

const vscode: Installation = new Installation({
  prepare(folder: string): void {
    const text = notebook(
      { cell_type: "code", source: imports },
      { cell_type: "markdown", source: "Now time it." },
      { cell_type: "code", source: timing },
    );
    fs.writeFileSync(path.join(folder, "timing.ipynb"), text);
  },
});
const scenario = scenariosIn(vscode);

scenario("a notebook starts the server, and a cell is checked with the imports above it", async (ui) => {
  await ui.openNotebook("timing.ipynb");
  await ui.expectSquiggle("elapsed_time", "warning");
  assert.match(await ui.hover("elapsed_time"), /event-before-sync[^]*Full explanation/);
  await ui.keepPicture("python-notebook");
});

scenario("the status item follows the active cell", async (ui) => {
  await ui.click("last.record");
  await eventually(async () => {
    assert.match(await ui.statusTooltip(), /^1 finding\./);
  });
  await ui.page.keyboard.press("ArrowUp"); // to the Markdown cell, since the cursor has left the text
  await ui.status.waitFor({ state: "hidden" });
  await ui.page.keyboard.press("ArrowUp");
  await eventually(async () => {
    assert.match(await ui.statusTooltip(), /^0 findings\./);
  });
});

scenario("a quick fix edits its cell alone", async (ui) => {
  await ui.quickFix("elapsed_time", "Wait for last first");
  await ui.saveChange();
  const { cells } = JSON.parse(vscode.read("timing.ipynb")) as { cells: Cell[] };
  assert.deepEqual(
    cells.map(({ source }) => [source].flat().join("")),
    [imports, "Now time it.", timing.replace("print", "last.synchronize()\nprint")],
  );
  await ui.expectSquiggle("elapsed_time", "none");
  await ui.closeEditor();
});

scenario("a Triton kernel gets a squiggle, a hover and a fix", async (ui) => {
  const before = vscode.read("swish.py");
  await ui.openFile("swish.py");
  await ui.expectSquiggle("tl.store", "warning");
  await ui.status.getByText("warplint: 1 kernel, checked in part").waitFor();
  assert.match(await ui.hover("tl.store"), /missing-mask[^]*Full explanation/);
  await ui.keepPicture("python-triton");

  await ui.quickFix("tl.store", "Mask it with inside");
  await ui.saveChange();
  assert.equal(vscode.read("swish.py"), before.replace("tl.sigmoid(x))", "tl.sigmoid(x), mask=inside)"));
  await ui.expectSquiggle("tl.store", "none");
});
