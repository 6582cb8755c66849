// What one command has printed, in bounded memory.

import { stripVTControlCharacters } from "node:util";

/** How many characters are kept of the start of the output, and at least of its end. */
const kept = 2_000_000;

// The marks of shell integration, window titles and links, whose text may be anything.
// eslint-disable-next-line no-control-regex -- they are made of control characters
const systemCommand = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;

export class Transcript {
  #head = "";
  #tail = "";
  #cut = false;

  constructor(private readonly command: string) {}

  add(output: string): void {
    const room = Math.max(kept - this.#head.length, 0);
    this.#head += output.slice(0, room);
    this.#tail += output.slice(room);
    if (this.#tail.length > 2 * kept) {
      this.#tail = this.#tail.slice(-kept);
      this.#cut = true;
    }
  }

  /** Whether the middle of the output was too long to keep. */
  get cut(): boolean {
    return this.#cut;
  }

  /**
   * Returns the output as plain text, below its command, so that a finding can offer the corrected one.
   * VS Code may withhold the first moments of output, which are all that a quick command has, so the
   * terminal's own text is taken if it holds no less.
   */
  text(terminal: string): string {
    const output = this.#head + (this.#cut ? "\n[…]\n" : "") + this.#tail;
    const collected = stripVTControlCharacters(output.replace(systemCommand, "")).replace(/\r+\n/g, "\n");
    const shown = terminal.split(/\r?\n/);
    const lastLine = this.command.split("\n").at(-1) ?? "";
    const start = shown.map((line) => line.trimEnd().endsWith(lastLine)).lastIndexOf(true) + 1;
    const isWhole = start > 0 && shown.length - start >= collected.trimEnd().split("\n").length;
    return `$ ${this.command}\n${isWhole ? shown.slice(start).join("\n").trimEnd() : collected}`;
  }
}
