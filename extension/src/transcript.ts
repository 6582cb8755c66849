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

  /** The output as plain text, below its command, so that a finding can offer the corrected one. */
  get text(): string {
    const output = this.#head + (this.#cut ? "\n[…]\n" : "") + this.#tail;
    const plain = stripVTControlCharacters(output.replace(systemCommand, ""));
    return `$ ${this.command}\n${plain.replace(/\r+\n/g, "\n")}`;
  }
}
