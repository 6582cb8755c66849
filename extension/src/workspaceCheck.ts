// "Check Workspace". The server publishes the findings; this says how they stand, and has each new
// server take them up again.

import * as vscode from "vscode";
import { forgetScanCommand, scanCommand, type Scan } from "./protocol.ts";
import { summarizeScan } from "./scanSummary.ts";
import type { Server } from "./server.ts";

/** The key under which a workspace remembers that it is being checked. */
const memory = "checksWorkspace";

export class WorkspaceCheck implements vscode.Disposable {
  readonly #item = vscode.window.createStatusBarItem("workspace", vscode.StatusBarAlignment.Left);
  readonly #listeners: vscode.Disposable;
  /** Counts the checks and clearings, so that only the latest one speaks. */
  #latest = 0;
  /** True while a check waits for a server to start, which then needs no other. */
  #starting = false;

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
  ) {
    this.#item.name = "warplint workspace";
    this.#listeners = vscode.Disposable.from(
      server.onScan((scan: Scan) => {
        this.#show(scan);
      }),
      server.onDidStart(() => {
        if (this.wanted && !this.#starting) {
          void this.#run(vscode.ProgressLocation.Window);
        }
      }),
      server.onDidStop(() => {
        this.#showUnchecked("The server is not running.");
      }),
    );
  }

  /** Whether the user has asked for the workspace's findings, in this window or an earlier one. */
  get wanted(): boolean {
    return this.state.get<boolean>(memory, false);
  }

  async check(): Promise<void> {
    this.#starting = true;
    await this.server.ready();
    await this.state.update(memory, true);
    this.#starting = false;
    const scan = await this.#run(vscode.ProgressLocation.Notification);
    if (!scan) {
      return;
    }
    const { message, complete } = summarizeScan(scan);
    if (scan.findings > 0 || !complete) {
      await vscode.commands.executeCommand("workbench.action.problems.focus");
    }
    void (complete ? vscode.window.showInformationMessage : vscode.window.showWarningMessage)(message);
  }

  async clear(): Promise<void> {
    this.#latest++;
    await this.state.update(memory, undefined);
    this.#item.hide();
    await this.server.work("Clearing the findings", forgetScanCommand);
  }

  dispose(): void {
    this.#listeners.dispose();
    this.#item.dispose();
  }

  /** Returns nothing if the check did not end, after saying why. */
  async #run(location: vscode.ProgressLocation): Promise<Scan | undefined> {
    const run = ++this.#latest;
    this.#item.hide();
    let scan: Scan | undefined;
    try {
      scan = await this.server.workAt<Scan>(location, "Checking the workspace", scanCommand);
    } catch (error) {
      if (run === this.#latest) {
        this.#showUnchecked(`The check failed: ${error instanceof Error ? error.message : String(error)}`);
      }
      return undefined;
    }
    if (run !== this.#latest) {
      return undefined;
    }
    if (scan) {
      this.#show(scan);
    } else if (this.server.running) {
      await this.clear();
      void vscode.window.showWarningMessage(
        "warplint: the check of the workspace was cancelled, so Problems lists only the open files.",
      );
    } else {
      this.#showUnchecked("The server is not running.");
    }
    return scan;
  }

  #show(scan: Scan): void {
    const { label, tooltip } = summarizeScan(scan);
    this.#render(label, tooltip, "workbench.action.problems.focus");
  }

  #showUnchecked(reason: string): void {
    this.#render("$(warning) warplint: workspace not checked", reason, "warplint.checkWorkspace");
  }

  #render(label: string, tooltip: string, command: string): void {
    if (this.wanted) {
      this.#item.text = label;
      this.#item.tooltip = tooltip;
      this.#item.command = command;
      this.#item.show();
    }
  }
}
