import assert from "node:assert/strict";
import { it } from "node:test";
import { Transcript } from "./transcript.ts";

it("gives plain text, even of codes that arrive in two parts", () => {
  const transcript = new Transcript("./train");
  transcript.add("\x1b]633;C\x07step 1\r\n\x1b[3");
  transcript.add("1mCUDA error\x1b[0m\r\n");
  assert.equal(transcript.text(""), "$ ./train\nstep 1\nCUDA error\n");
  assert.equal(transcript.cut, false);
});

it("keeps the start and the end of very long output, and says that it cut the middle", () => {
  const transcript = new Transcript("./train");
  transcript.add("first\n");
  for (let i = 0; i < 20; i++) {
    transcript.add("step\n".repeat(200_000));
  }
  transcript.add("last\n");
  assert.match(transcript.text(""), /^\$ \.\/train\nfirst\n[^]*\[…\][^]*last\n$/);
  assert.ok(transcript.cut && transcript.text("").length < 7_000_000);
});

it("takes the terminal's text for a command whose output never arrived", () => {
  const terminal = "me$ ./train\nold\nme$ ./train\nCUDA error\n\n";
  assert.equal(new Transcript("./train").text(terminal), "$ ./train\nCUDA error");
});
