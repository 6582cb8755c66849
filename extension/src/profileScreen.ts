// The extension's side of a screen: a webview that shows content, and leads to source.

import * as vscode from "vscode";
import type { Content, Link, Request } from "./profileViews.ts";
import { copyCommand, openRuleCommand } from "./protocol.ts";

export class Screen {
  #content: Content = { kind: "message", text: "Reading…" };
  readonly #asked = new vscode.EventEmitter<"offer" | "compare">();

  /** Fires for the buttons whose meaning depends on what is shown. */
  readonly onAsked: vscode.Event<"offer" | "compare"> = this.#asked.event;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    extension: vscode.Uri,
  ) {
    const { webview } = panel;
    const folder = vscode.Uri.joinPath(extension, "screen");
    const address = (name: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
    webview.options = { enableScripts: true, localResourceRoots: [folder] };
    // Nothing from a profile is ever put in HTML, and nothing but these two files may be loaded.
    webview.html = `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy"
            content="default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}">
          <link rel="stylesheet" href="${address("main.css")}">
        </head>
        <body><main></main><script src="${address("main.js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((request: Request) => this.#answer(request));
  }

  show(content: Content): void {
    this.#content = content;
    void this.panel.webview.postMessage(content);
  }

  async #answer(request: Request): Promise<void> {
    switch (request.kind) {
      case "content":
        this.show(this.#content);
        break;
      case "source":
        await this.#reveal(request.link);
        break;
      case "rule":
        await vscode.commands.executeCommand(openRuleCommand, request.rule);
        break;
      case "copy":
        await vscode.commands.executeCommand(copyCommand, request.text);
        break;
      case "offer":
      case "compare":
        this.#asked.fire(request.kind);
    }
  }

  /** Opens source beside the screen. In its place it would close a preview, and with that the profile's marks. */
  async #reveal({ uri, range: { start, end } }: Link): Promise<void> {
    const file = vscode.Uri.parse(uri);
    const visible = vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.fsPath === file.fsPath,
    );
    await vscode.window.showTextDocument(file, {
      viewColumn: visible?.viewColumn ?? vscode.ViewColumn.Beside,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
    });
  }
}
