import readline from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import {
  CloseAction,
  LanguageClient,
  type ErrorHandler,
  type InitializeParams,
} from "vscode-languageclient/node";
import type { Binary } from "./binary.ts";
import { capabilities, openRuleCommand } from "./protocol.ts";
import { documentSelector } from "./selector.ts";

/** The language client. It shows no message of its own, so that one failure makes one message. */
export class Client extends LanguageClient {
  #hasRun = false;

  /** `onGiveUp` is called when the server has crashed too often to be started again. */
  constructor({ command, cwd }: Binary, log: vscode.LogOutputChannel, onGiveUp: () => void) {
    const errorHandler: ErrorHandler = {
      error: (...args) => standard.error(...args),
      closed: async () => {
        if (!this.#hasRun) {
          return { action: CloseAction.DoNotRestart }; // start() reports it
        }
        const result = await standard.closed();
        if (result.action === CloseAction.DoNotRestart) {
          onGiveUp();
        }
        return result;
      },
    };
    // The library would mark every line of standard error as an error.
    const copyToLog = (input: Readable): void => {
      readline.createInterface({ input }).on("line", (line) => {
        log.appendLine(line);
      });
    };
    super(
      "warplint",
      "warplint",
      { command, args: ["serve"], options: { cwd } },
      {
        documentSelector,
        markdown: { isTrusted: { enabledCommands: [openRuleCommand] } },
        diagnosticCollectionName: "warplint",
        initializationOptions: () => vscode.workspace.getConfiguration().get<unknown>("warplint"),
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- it tells the server when to pull
        synchronize: { configurationSection: "warplint" },
        outputChannel: log,
        stdioOptions: { stdout: copyToLog, stderr: copyToLog },
        initializationFailedHandler: () => false,
        errorHandler,
      },
    );
    const standard = this.createDefaultErrorHandler();
  }

  override async start(): Promise<void> {
    await super.start();
    this.#hasRun = true;
  }

  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = capabilities;
  }
}
