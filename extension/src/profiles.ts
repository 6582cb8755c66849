// "Show Profile" and "Compare Profiles", and the editor that profiles open in.

import path from "node:path";
import * as vscode from "vscode";
import { activeFile } from "./activeFile.ts";
import { ProfileEditor } from "./profileEditor.ts";
import { holdsProfile, profileGlob } from "./profileFiles.ts";
import { Screen } from "./profileScreen.ts";
import { diffProfilesCommand, type Comparison, type Problem } from "./profileViews.ts";
import type { Server } from "./server.ts";

const viewType = "warplint.profile";
const keepAlive = { retainContextWhenHidden: true, enableFindWidget: true };
/** A text tab that opens this soon after a screen has closed comes from "Reopen Editor With". */
const reopenMs = 500;

export class Profiles implements vscode.Disposable {
  readonly #registrations: vscode.Disposable;
  /** When each file's screen was closed, or Infinity while it is open. */
  readonly #shownUntil = new Map<string, number>();

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    const provider: vscode.CustomReadonlyEditorProvider = {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }, panel) => {
        this.#shownUntil.set(uri.fsPath, Infinity);
        const editor = new ProfileEditor(uri, new Screen(panel, extension), server);
        panel.onDidDispose(() => {
          this.#shownUntil.set(uri.fsPath, Date.now());
          editor.dispose();
        });
      },
    };
    this.#registrations = vscode.Disposable.from(
      vscode.window.registerCustomEditorProvider(viewType, provider, { webviewOptions: keepAlive }),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
        for (const tab of opened) {
          void this.#adopt(tab);
        }
      }),
    );
    // In a new window, a file can open before VS Code knows of this editor.
    void this.#adopt(vscode.window.tabGroups.activeTabGroup.activeTab);
  }

  /** Shows the profile that is given, or else the active tab's, or else one that the user picks. */
  async show(chosen?: vscode.Uri | string): Promise<void> {
    const file =
      (typeof chosen === "string" ? vscode.Uri.parse(chosen) : chosen) ??
      activeFile() ??
      (await pickProfile("Profile to show"));
    if (!file) {
      return;
    }
    const isShown = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputCustom &&
      input.viewType === viewType &&
      input.uri.fsPath === file.fsPath;
    const viewColumn = vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isShown))?.viewColumn;
    await vscode.commands.executeCommand("vscode.openWith", file, viewType, { viewColumn, preview: false });
  }

  /** Compares the two files that are selected, the older first. It asks for those that it is not given. */
  async compare(chosen?: vscode.Uri, selected?: unknown): Promise<void> {
    const pair =
      Array.isArray(selected) && selected.length === 2 ? await byAge(selected as vscode.Uri[]) : [];
    const before = pair[0] ?? chosen ?? (await pickProfile("Profile before the change"));
    const after = before && (pair[1] ?? (await pickProfile("Profile after the change", before)));
    if (!before || !after) {
      return;
    }
    const answer = await this.server.work<Comparison | Problem>(
      "Comparing profiles",
      diffProfilesCommand,
      before.toString(),
      after.toString(),
    );
    if (answer) {
      const title = `${path.basename(before.fsPath)} → ${path.basename(after.fsPath)}`;
      const panel = vscode.window.createWebviewPanel(
        "warplint.comparison",
        title,
        vscode.ViewColumn.Active,
        keepAlive,
      );
      new Screen(panel, this.extension).show(
        "problem" in answer
          ? { kind: "message", text: answer.problem }
          : { kind: "comparison", title, comparison: answer },
      );
    }
  }

  dispose(): void {
    this.#registrations.dispose();
  }

  /** Puts a screen in place of a text tab whose file is a profile, unless the user has just left its screen for it. */
  async #adopt(tab: vscode.Tab | undefined): Promise<void> {
    if (!(tab?.input instanceof vscode.TabInputText) || tab.input.uri.scheme !== "file" || tab.isDirty) {
      return;
    }
    const { uri } = tab.input;
    const isReopened = Date.now() - (this.#shownUntil.get(uri.fsPath) ?? 0) < reopenMs;
    if (!isReopened && (await holdsProfile(uri.fsPath))) {
      await this.show(uri);
      const isText = ({ input }: vscode.Tab): boolean =>
        input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath;
      await vscode.window.tabGroups.close(
        vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.filter(isText)),
      );
    }
  }
}

async function byAge(files: vscode.Uri[]): Promise<vscode.Uri[]> {
  const dated = await Promise.all(
    files.map(async (file) => ({ file, ...(await vscode.workspace.fs.stat(file)) })),
  );
  return dated.sort((a, b) => a.mtime - b.mtime).map(({ file }) => file);
}

async function pickProfile(title: string, except?: vscode.Uri): Promise<vscode.Uri | undefined> {
  const mostListed = 200;
  const found = await vscode.workspace.findFiles(profileGlob, "**/node_modules/**", mostListed);
  const items = (await byAge(found.filter(({ fsPath }) => fsPath !== except?.fsPath)))
    .reverse()
    .map((file) => ({ label: vscode.workspace.asRelativePath(file), file }));
  const picked = await vscode.window.showQuickPick([...items, { label: "Another file…", file: undefined }], {
    title,
  });
  return picked && (picked.file ?? (await vscode.window.showOpenDialog({ title }))?.[0]);
}
