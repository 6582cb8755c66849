// "Explain Terminal Output". The output opens as a read-only log, at its first failure.

import * as vscode from "vscode";
import { terminalScheme } from "./selector.ts";
import { Transcript } from "./transcript.ts";

/** How long the server may take before the user is told that it has not answered, in milliseconds. */
const patience = 30_000;

export class Terminals implements vscode.Disposable {
  /** Each terminal's running or last command. A terminal keeps only so many lines, so they are collected as they come. */
  readonly #latest = new WeakMap<vscode.Terminal, Transcript>();
  readonly #open = new Map<string, string>();
  #count = 0;
  readonly #registrations = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution((start) => this.#follow(start)),
    vscode.workspace.registerTextDocumentContentProvider(terminalScheme, {
      provideTextDocumentContent: (uri) => this.#open.get(uri.toString()),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#open.delete(uri.toString())),
  );

  /** Explains the running or last command. With no shell integration, it takes all that the terminal holds. */
  async explainOutput(): Promise<void> {
    const terminal = vscode.window.activeTerminal;
    const transcript = terminal && this.#latest.get(terminal);
    if (transcript?.cut) {
      void vscode.window.showWarningMessage(
        "The middle of this output was too long to keep, and is not checked. Save it to a file to check it all.",
      );
    }
    const shown = terminal ? await wholeTerminal() : "";
    await this.#explain(transcript?.text(shown) ?? shown);
  }

  async explainSelection(): Promise<void> {
    await this.#explain(await selection());
  }

  dispose(): void {
    this.#registrations.dispose();
  }

  async #follow({ terminal, execution }: vscode.TerminalShellExecutionStartEvent): Promise<void> {
    const command = execution.commandLine.value.trim();
    if (command === "") {
      return; // a bare Enter
    }
    const transcript = new Transcript(command);
    this.#latest.set(terminal, transcript);
    for await (const output of execution.read()) {
      transcript.add(output);
    }
  }

  async #explain(text: string): Promise<void> {
    if (text.trim() === "") {
      void vscode.window.showInformationMessage("There is no terminal output to explain.");
      return;
    }
    const uri = vscode.Uri.from({
      scheme: terminalScheme,
      path: "/terminal.log",
      query: String(this.#count++),
    });
    this.#open.set(uri.toString(), text);
    const answer = findingsOf(uri);
    const editor = await vscode.window.showTextDocument(uri, { preview: false });
    const findings = await answer;
    const [cause] = findings ?? [];
    if (cause) {
      editor.selection = new vscode.Selection(cause.range.start, cause.range.start);
      editor.revealRange(cause.range, vscode.TextEditorRevealType.InCenter);
    } else if (findings) {
      void vscode.window.showInformationMessage("warplint found no failure that it knows in this output.");
    } else {
      void vscode.window.showWarningMessage(
        "warplint has not checked this output: its server did not answer.",
      );
    }
  }
}

/** Waits for a document's findings, which the server sends most severe first. It returns nothing if none are sent. */
function findingsOf(uri: vscode.Uri): Promise<vscode.Diagnostic[] | undefined> {
  return new Promise((resolve) => {
    const finish = (findings?: vscode.Diagnostic[]): void => {
      clearTimeout(timer);
      listener.dispose();
      resolve(findings);
    };
    const timer = setTimeout(finish, patience);
    const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (uris.some((changed) => changed.toString() === uri.toString())) {
        finish(vscode.languages.getDiagnostics(uri).filter(({ source }) => source === "warplint"));
      }
    });
  });
}

async function wholeTerminal(): Promise<string> {
  await vscode.commands.executeCommand("workbench.action.terminal.selectAll");
  const text = await selection();
  await vscode.commands.executeCommand("workbench.action.terminal.clearSelection");
  return text;
}

/** No stable API gives a terminal's selection, so it goes through the clipboard, whose own text is put back. */
async function selection(): Promise<string> {
  const saved = await vscode.env.clipboard.readText();
  try {
    await vscode.env.clipboard.writeText(""); // with nothing to copy, the command leaves it as it is
    await vscode.commands.executeCommand("workbench.action.terminal.copySelection");
    return await vscode.env.clipboard.readText();
  } finally {
    await vscode.env.clipboard.writeText(saved);
  }
}
