// Shows a rule's page. The server holds the pages, so they need no network and fit its version.

import * as vscode from "vscode";
import { explainCommand } from "./protocol.ts";
import type { Server } from "./server.ts";

const scheme = "warplint-rule";

export class RulePages implements vscode.Disposable {
  readonly #provider: vscode.Disposable;

  constructor(server: Server) {
    this.#provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) =>
        server.workAt<string>(
          vscode.ProgressLocation.Window,
          "Opening a rule's page",
          explainCommand,
          ruleOf(uri),
        ),
    });
  }

  async show(rule: string): Promise<void> {
    const page = vscode.Uri.from({ scheme, path: `/${rule}.md` });
    await vscode.commands.executeCommand("markdown.showPreviewToSide", page);
  }

  dispose(): void {
    this.#provider.dispose();
  }
}

function ruleOf(page: vscode.Uri): string {
  return page.path.slice("/".length, -".md".length);
}
