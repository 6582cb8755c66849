// "Digest This Log". The server streams the log from disk, so its size does not matter.

import path from "node:path";
import * as vscode from "vscode";
import { activeFile } from "./activeFile.ts";
import { headings } from "./headings.ts";
import { digestCommand, pastedName, type Digest } from "./protocol.ts";
import { terminalScheme } from "./selector.ts";
import type { Server } from "./server.ts";

const scheme = "warplint-digest";

/** A digest, with the log or folder that it was asked for. */
interface Shown extends Digest {
  readonly log: vscode.Uri;
}

/** The digests that are open, as read-only documents whose headings lead to the logs. */
export class Digests implements vscode.Disposable {
  readonly #open = new Map<string, Shown>();
  #count = 0;
  readonly #registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => this.#open.get(uri.toString())?.text,
    }),
    vscode.languages.registerDocumentLinkProvider(
      { scheme },
      { provideDocumentLinks: ({ uri }) => links(this.#open.get(uri.toString())) },
    ),
  );

  constructor(private readonly server: Server) {}

  /** Digests a log or a folder: the one given, or else the active tab's, or else one that the user picks. */
  async show(chosen?: vscode.Uri): Promise<void> {
    const log =
      chosen ??
      activeFile() ??
      activePaste() ??
      (await vscode.window.showOpenDialog({ openLabel: "Digest" }))?.[0];
    if (!log) {
      return;
    }
    const name = path.basename(log.fsPath);
    const digest = await this.server.work<Digest>("Digesting a log", digestCommand, log.toString());
    if (digest) {
      const uri = vscode.Uri.from({ scheme, path: `/${name}.digest.log`, query: String(this.#count++) });
      this.#open.set(uri.toString(), { ...digest, log });
      await vscode.window.showTextDocument(uri, { preview: false });
    }
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}

function activePaste(): vscode.Uri | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === "untitled" || uri?.scheme === terminalScheme ? uri : undefined;
}

function links(digest: Shown | undefined): vscode.DocumentLink[] {
  if (!digest) {
    return [];
  }
  return headings(digest.text).map((heading) => {
    const file =
      heading.path === pastedName ? digest.log : vscode.Uri.file(path.resolve(digest.root, heading.path));
    const range = new vscode.Range(heading.row, 0, heading.row, heading.length);
    return new vscode.DocumentLink(range, file.with({ fragment: `L${heading.line},${heading.column}` }));
  });
}
