import fs from "node:fs";
import * as vscode from "vscode";
import { activeFile } from "./activeFile.ts";
import type { Status } from "./protocol.ts";
import { documentSelector } from "./selector.ts";
import { summarize, type Summary } from "./summary.ts";

/** VS Code shows no extension a document of more characters than this. */
const largestDocument = 50 * 1024 * 1024;

const tooLarge: Summary = {
  label: "$(circle-slash) warplint: too large, click to digest",
  tooltip: "VS Code keeps a file of this size from every extension. warplint can read it from disk instead.",
};

function isTooLarge(file: vscode.Uri | undefined): boolean {
  const isLog = file !== undefined && /\.(log|out|err|stdout|stderr|txt)[.\d]*$/i.test(file.path);
  return isLog && (fs.statSync(file.fsPath, { throwIfNoEntry: false })?.size ?? 0) > largestDocument;
}

/** The status bar item. It describes the active document or cell, or the server's failure. */
export class StatusItem implements vscode.Disposable {
  readonly #item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  readonly #listener = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(this.#render, this),
    vscode.window.onDidChangeActiveNotebookEditor(this.#render, this),
    vscode.window.onDidChangeNotebookEditorSelection(this.#render, this),
    vscode.window.tabGroups.onDidChangeTabs(this.#render, this),
  );
  #statuses = new WeakMap<vscode.TextDocument, Status>();
  #failure: string | undefined;
  readonly #activeCells = new WeakMap<vscode.NotebookEditor, vscode.NotebookCell>();

  constructor() {
    this.#item.name = "warplint";
  }

  update(status: Status): void {
    const uri = vscode.Uri.parse(status.uri).toString();
    const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri);
    if (document) {
      this.#statuses.set(document, status);
      this.#render();
    }
  }

  /** Forgets all that the server has said. With a failure, shows that in its place. */
  reset(failure?: string): void {
    this.#statuses = new WeakMap();
    this.#failure = failure;
    this.#render();
  }

  dispose(): void {
    this.#listener.dispose();
    this.#item.dispose();
  }

  #render(): void {
    const document = this.#activeDocument();
    const unseen = !document && isTooLarge(activeFile());
    const summary = unseen ? tooLarge : this.#summary(document);
    if (!summary) {
      this.#item.hide();
      return;
    }
    this.#item.command = unseen ? "warplint.digestLog" : "warplint.showLog";
    this.#item.text = summary.label;
    this.#item.tooltip = summary.tooltip;
    this.#item.show();
  }

  /** A cell stays active while the cursor is outside its text, and after Escape has emptied the selection. */
  #activeDocument(): vscode.TextDocument | undefined {
    const editor = vscode.window.activeNotebookEditor;
    if (!editor) {
      return vscode.window.activeTextEditor?.document;
    }
    const [selected] = editor.notebook.getCells(editor.selection);
    if (selected) {
      this.#activeCells.set(editor, selected);
    }
    return this.#activeCells.get(editor)?.document;
  }

  #summary(document: vscode.TextDocument | undefined): Summary | undefined {
    if (!document || vscode.languages.match(documentSelector, document) === 0) {
      return undefined;
    }
    if (this.#failure !== undefined) {
      return { label: "$(error) warplint: not running", tooltip: this.#failure };
    }
    const status = this.#statuses.get(document);
    return status && summarize(status);
  }
}
