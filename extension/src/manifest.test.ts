import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, it } from "node:test";
import manifest from "../package.json" with { type: "json" };
import { documentSelector, languages } from "./selector.ts";

describe("the manifest", () => {
  it("activates for every language that the client selects", () => {
    assert.deepEqual(
      manifest.activationEvents.filter((event) => event.startsWith("onLanguage:")),
      languages.map((language) => `onLanguage:${language}`),
    );
  });

  it("adds to VS Code's grammar for logs, and displaces no language's own", () => {
    assert.equal("languages" in manifest.contributes, false);
    assert.deepEqual(
      manifest.contributes.grammars.map((grammar) => [grammar.injectTo, "language" in grammar]),
      [[["text.log"], false]],
    );
  });

  it("has each of its settings and commands in the manual", () => {
    const manual = fs.readFileSync(new URL("../../docs/vscode.md", import.meta.url), "utf8");
    const names = [
      ...Object.keys(manifest.contributes.configuration.properties),
      ...manifest.contributes.commands.map(({ title }) => title),
    ];
    assert.deepEqual(
      names.filter((name) => !manual.includes(name)),
      [],
    );
  });
});

describe("the document selector", () => {
  it("takes only files, untitled buffers and terminal output", () => {
    assert.deepEqual(
      new Set(documentSelector.map(({ scheme }) => scheme)),
      new Set(["file", "untitled", "warplint-terminal"]),
    );
  });
});
