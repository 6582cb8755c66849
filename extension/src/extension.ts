// The entry point. All analysis is the server's; the extension starts it and shows its status.

import * as vscode from "vscode";
import { Digests } from "./digests.ts";
import { keepPreviewedLogs } from "./previewLogs.ts";
import { Profiles } from "./profiles.ts";
import { copyCommand, openRuleCommand, saveCommand } from "./protocol.ts";
import { RulePages } from "./rulePages.ts";
import { documentSelector } from "./selector.ts";
import { Server } from "./server.ts";
import { StatusItem } from "./statusItem.ts";
import { Terminals } from "./terminal.ts";
import { WorkspaceCheck } from "./workspaceCheck.ts";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("warplint", { log: true });
  const status = new StatusItem();
  const server = (active = new Server(context.extensionPath, log, status));
  const digests = new Digests(server);
  const pages = new RulePages(server);
  const profiles = new Profiles(server, context.extensionUri);
  const terminals = new Terminals();
  const workspace = new WorkspaceCheck(server, context.workspaceState);

  // No activation event means "an untitled buffer" or "a file of this name", so the extension
  // loads in every window. It starts no process until there is something to read.
  const startFor = (document: vscode.TextDocument): void => {
    if (!server.wanted && vscode.languages.match(documentSelector, document) > 0) {
      void server.restart();
    }
  };
  const onBinaryChange = (): void => {
    if (server.wanted) {
      void server.restart();
    }
  };

  context.subscriptions.push(
    log,
    status,
    digests,
    pages,
    profiles,
    terminals,
    keepPreviewedLogs(),
    workspace,
    vscode.commands.registerCommand("warplint.restart", () => server.restart()),
    vscode.commands.registerCommand("warplint.showLog", () => {
      log.show(true);
    }),
    vscode.commands.registerCommand("warplint.checkWorkspace", () => workspace.check()),
    vscode.commands.registerCommand("warplint.clearWorkspace", () => workspace.clear()),
    vscode.commands.registerCommand("warplint.explainTerminal", () => terminals.explainOutput()),
    vscode.commands.registerCommand("warplint.explainTerminalSelection", () => terminals.explainSelection()),
    vscode.commands.registerCommand(openRuleCommand, (rule: string) => pages.show(rule)),
    vscode.commands.registerCommand("warplint.digestLog", (log?: vscode.Uri) => digests.show(log)),
    vscode.commands.registerCommand("warplint.showProfile", (file?: vscode.Uri | string) =>
      profiles.show(file),
    ),
    vscode.commands.registerCommand("warplint.compareProfiles", (file?: vscode.Uri, selected?: unknown) =>
      profiles.compare(file, selected),
    ),
    vscode.commands.registerCommand(copyCommand, copy),
    vscode.commands.registerCommand(saveCommand, save),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(onBinaryChange),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("warplint.server.path")) {
        onBinaryChange();
      }
    }),
  );
  if (workspace.wanted) {
    void server.restart();
  }
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

async function save(uri: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  await document.save();
}

async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage("Copied to the clipboard", 4000);
}
