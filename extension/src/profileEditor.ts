// One profile in its tab. The server reads the file, and marks its source for as long as the tab is open.

import path from "node:path";
import * as vscode from "vscode";
import { exportPath, runExport } from "./profileExport.ts";
import type { Screen } from "./profileScreen.ts";
import {
  closeProfileCommand,
  openProfileCommand,
  type Content,
  type Exporter,
  type Problem,
  type Profile,
} from "./profileViews.ts";
import type { Server } from "./server.ts";

/** A profiler writes its file in many steps, so a change is read only after this long without another. */
const settleMs = 1000;

export class ProfileEditor implements vscode.Disposable {
  readonly #registrations: vscode.Disposable;
  #exporter: Exporter | undefined;
  /** Counts the reads, so that one that is overtaken is not shown. It is -1 once the tab is closed. */
  #reads = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly file: vscode.Uri,
    private readonly screen: Screen,
    private readonly server: Server,
  ) {
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(vscode.Uri.joinPath(file, ".."), "*"),
    );
    const onChange = (changed: vscode.Uri): void => {
      if (changed.fsPath === file.fsPath) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => void this.#read(), settleMs);
      }
    };
    this.#registrations = vscode.Disposable.from(
      watcher,
      watcher.onDidChange(onChange),
      watcher.onDidCreate(onChange),
      server.onDidStart(() => this.#read()),
      screen.onAsked((what) =>
        what === "offer" ? this.#export() : vscode.commands.executeCommand("warplint.compareProfiles", file),
      ),
    );
    void this.#read();
  }

  dispose(): void {
    this.#reads = -1;
    clearTimeout(this.#timer);
    this.#registrations.dispose();
    if (this.server.running) {
      void this.#ask(closeProfileCommand);
    }
  }

  #ask<Result>(command: string): Promise<Result | undefined> {
    return this.server.workAt(
      vscode.ProgressLocation.Window,
      "Reading a profile",
      command,
      this.file.toString(),
    );
  }

  async #read(): Promise<void> {
    await this.server.ready();
    if (this.#reads < 0) {
      return;
    }
    const read = ++this.#reads;
    const answer = await this.#ask<Profile | Problem>(openProfileCommand).catch(
      (error: unknown): Problem => ({ problem: String(error) }),
    );
    if (read === this.#reads) {
      this.screen.show(this.#contentOf(answer ?? { problem: "warplint is not running. Its log says why." }));
    }
  }

  #contentOf(answer: Profile | Problem): Content {
    if (!("problem" in answer)) {
      return { kind: "profile", profile: answer };
    }
    const tool = answer.export;
    this.#exporter = tool;
    if (tool === undefined) {
      return { kind: "message", text: answer.problem };
    }
    const name = path.basename(this.file.fsPath);
    return vscode.workspace.isTrusted
      ? {
          kind: "message",
          text: `Only ${tool} can read ${name}. It can export it as ${exportPath(tool, name)}, which needs no GPU.`,
          offer: `Export with ${tool}`,
        }
      : { kind: "message", text: `${answer.problem} In a trusted workspace, warplint offers to run that.` };
  }

  async #export(): Promise<void> {
    const tool = this.#exporter;
    if (tool === undefined || !vscode.workspace.isTrusted) {
      return;
    }
    const setting = vscode.workspace.getConfiguration("warplint").get<string>(`${tool}Path`, "");
    const program = setting === "" ? tool : setting;
    const options = {
      title: `Running ${tool}`,
      location: vscode.ProgressLocation.Notification,
      cancellable: true,
    };
    const abort = new AbortController();
    try {
      await vscode.window.withProgress(options, (_, cancellation) => {
        cancellation.onCancellationRequested(() => {
          abort.abort();
        });
        return runExport(tool, program, this.file.fsPath, abort.signal);
      });
      const exported = vscode.Uri.file(exportPath(tool, this.file.fsPath));
      await vscode.commands.executeCommand("warplint.showProfile", exported);
    } catch (error) {
      if (!abort.signal.aborted && this.#reads >= 0) {
        this.screen.show({ kind: "message", text: (error as Error).message, offer: "Try again" });
      }
    }
  }
}
