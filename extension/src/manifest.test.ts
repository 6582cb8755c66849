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

  it("has its version at the top of the changelog, and a picture for each step of its walkthrough", () => {
    const changelog = fs.readFileSync(new URL("../../CHANGELOG.md", import.meta.url), "utf8");
    assert.equal(/^## (.*)$/m.exec(changelog)?.[1], manifest.version);
    for (const { media } of manifest.contributes.walkthroughs.flatMap(({ steps }) => steps)) {
      assert.ok(fs.existsSync(new URL(`../../docs/${media.image}`, import.meta.url)), media.image);
    }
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
  it("takes only files, notebook cells, untitled buffers and terminal output", () => {
    assert.deepEqual(
      new Set(documentSelector.map(({ scheme }) => scheme)),
      new Set(["file", "vscode-notebook-cell", "untitled", "warplint-terminal"]),
    );
  });
});
