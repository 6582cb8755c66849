import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { State, WorkDoneProgress } from "vscode-languageclient/node";
import { locate, verify } from "./binary.ts";
import { Client } from "./client.ts";
import { scanMethod, statusMethod, type Scan, type Status } from "./protocol.ts";
import type { StatusItem } from "./statusItem.ts";

/** Starts and stops the server, one step at a time, and tells the user when that fails. */
export class Server {
  #client: Client | undefined;
  #steps = Promise.resolve();
  #wanted = false;
  readonly #started = new vscode.EventEmitter<void>();
  readonly #stopped = new vscode.EventEmitter<void>();
  readonly #scanned = new vscode.EventEmitter<Scan>();

  /** These two fire for the restart after a crash as well. */
  readonly onDidStart: vscode.Event<void> = this.#started.event;
  readonly onDidStop: vscode.Event<void> = this.#stopped.event;
  readonly onScan: vscode.Event<Scan> = this.#scanned.event;

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {}

  /** Whether a start has been asked for, with or without success. */
  get wanted(): boolean {
    return this.#wanted;
  }

  get running(): boolean {
    return this.#client?.isRunning() ?? false;
  }

  /** Starts the server unless it runs, or is about to. It never rejects. */
  async ready(): Promise<void> {
    await this.#steps;
    if (!this.running) {
      await this.restart();
    }
  }

  /** Starts the server, after stopping the one that runs. It never rejects. */
  restart(): Promise<void> {
    this.#wanted = true;
    return (this.#steps = this.stop()
      .then(() => this.#start())
      .catch((error: unknown) => {
        void this.#report(`warplint cannot start: ${error instanceof Error ? error.message : String(error)}`);
      }));
  }

  /** Stops the server. It never rejects. */
  stop(): Promise<void> {
    return (this.#steps = this.#steps.then(async () => {
      const client = this.#client;
      this.#client = undefined;
      // The client logs a server that will not stop, and kills it.
      await client?.dispose().catch(() => undefined);
    }));
  }

  /**
   * Runs one of the server's commands, with progress that can be cancelled. It
   * returns nothing if the user cancels, or if the server does not run.
   */
  work<Result>(title: string, command: string, ...args: string[]): Promise<Result | undefined> {
    return this.workAt<Result>(vscode.ProgressLocation.Notification, title, command, ...args);
  }

  /** Is like work, with a choice of where the progress shows. */
  async workAt<Result>(
    location: vscode.ProgressLocation,
    title: string,
    command: string,
    ...args: string[]
  ): Promise<Result | undefined> {
    await this.ready();
    const client = this.#client;
    if (!client?.isRunning()) {
      return undefined;
    }
    const options = { title, location, cancellable: true };
    return vscode.window.withProgress(options, async (progress, cancellation) => {
      const workDoneToken = randomUUID();
      let shown = 0;
      const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (step) => {
        if (step.kind === "report") {
          const { message = "", percentage = shown } = step;
          progress.report({ message, increment: percentage - shown });
          shown = percentage;
        }
      });
      try {
        const params = { command, arguments: args, workDoneToken };
        return await client.sendRequest<Result>("workspace/executeCommand", params, cancellation);
      } catch (error) {
        if (cancellation.isCancellationRequested) {
          return undefined;
        }
        throw error;
      } finally {
        listener.dispose();
      }
    });
  }

  async #start(): Promise<void> {
    const binary = locate({
      setting: vscode.workspace.getConfiguration("warplint").get("server.path", ""),
      extensionPath: this.extensionPath,
      workspacePath: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
      trusted: vscode.workspace.isTrusted,
    });
    this.log.info(`Starting ${await verify(binary)} from ${binary.command}`);

    this.#client = new Client(binary, this.log, () => {
      void this.#report("warplint has stopped: its server keeps crashing.");
    });
    this.#client.onNotification(statusMethod, (status: Status) => {
      this.status.update(status);
    });
    this.#client.onNotification(scanMethod, (scan: Scan) => {
      this.#scanned.fire(scan);
    });
    this.#client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) {
        this.status.reset();
      } else if (newState === State.Running) {
        this.#started.fire();
      } else {
        this.#stopped.fire();
      }
    });
    await this.#client.start().catch((cause: unknown) => {
      throw new Error(`${binary.command} ran, but did not answer as a language server.`, { cause });
    });
  }

  async #report(failure: string): Promise<void> {
    this.log.error(failure);
    this.status.reset(failure);
    this.#stopped.fire();
    const choice = await vscode.window.showErrorMessage(
      failure,
      { title: "Show Log", run: ["warplint.showLog"] } as const,
      { title: "Open Settings", run: ["workbench.action.openSettings", "warplint.server.path"] } as const,
      { title: "Try Again", run: ["warplint.restart"] } as const,
    );
    if (choice) {
      const [command, ...args] = choice.run;
      await vscode.commands.executeCommand(command, ...args);
    }
  }
}
