import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, it } from "node:test";
import zlib from "node:zlib";
import { holdsProfile } from "./profileFiles.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warplint-profiles-"));
after(() => {
  fs.rmSync(folder, { recursive: true });
});

function holds(name: string, content: string | Buffer): Promise<boolean> {
  fs.writeFileSync(path.join(folder, name), content);
  return holdsProfile(path.join(folder, name));
}

const capture = (name: string): Buffer =>
  fs.readFileSync(new URL(`../../testdata/profiles/${name}`, import.meta.url));

it("knows a trace and an export by their content", async () => {
  const trace = capture("metric.pt.trace.json.gz");
  assert.equal(await holds("run.json.gz", trace), true);
  assert.equal(await holds("run.json", zlib.gunzipSync(trace)), true);
  assert.equal(await holds("report1.sqlite", zlib.gunzipSync(capture("host-sort.sqlite.gz"))), true);
});

it("leaves other files alone", async () => {
  assert.equal(await holds("package.json", '{"name": "x"}'), false);
  assert.equal(await holds("chrome.json", '{"traceEvents": []}'), false);
  assert.equal(await holds("users.sqlite", "SQLite format 3\0CREATE TABLE users (name)"), false);
  assert.equal(await holds("broken.json.gz", "not gzip"), false);
  assert.equal(await holdsProfile(path.join(folder, "absent.json")), false);
});
