import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import ts from "typescript";

/** Returns the modules of this folder that a module imports, even if only for their types. */
function importsOf(module: string): string[] {
  const { importedFiles } = ts.preProcessFile(fs.readFileSync(new URL(module, import.meta.url), "utf8"));
  return importedFiles.map((file) => file.fileName).filter((name) => name.startsWith("./"));
}

function visit(module: string, importers: readonly string[]): void {
  const chain = [...importers, module];
  assert.ok(!importers.includes(module), `import cycle: ${chain.join(" → ")}`);
  for (const imported of importsOf(module)) {
    visit(imported, chain);
  }
}

it("has no import cycle", () => {
  assert.ok(importsOf("./extension.ts").includes("./server.ts"));
  visit("./extension.ts", []);
});
