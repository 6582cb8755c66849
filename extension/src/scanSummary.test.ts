import assert from "node:assert/strict";
import { describe, it } from "node:test";
import type { Scan } from "./protocol.ts";
import { summarizeScan } from "./scanSummary.ts";

describe("summarizeScan", () => {
  const off = "lib is not checked: warplint.enable is off.";
  const cases: [Scan, string, string][] = [
    [
      { files: 2, findings: 1, unread: 0 },
      "1 finding in the workspace",
      "warplint checked 2 files: 1 finding.",
    ],
    [
      { files: 2, findings: 0, unread: 1 },
      "0 findings, workspace partly checked",
      "warplint checked 2 files: 0 findings. 1 file could not be checked; Problems says why.",
    ],
    [
      { files: 2, findings: 0, unread: 0, problems: [off] },
      "0 findings, workspace partly checked",
      `warplint checked 2 files: 0 findings. ${off}`,
    ],
    [{ files: 0, findings: 0, unread: 0, problems: [off] }, "workspace not checked", `warplint: ${off}`],
  ];
  for (const [scan, label, message] of cases) {
    it(`words ${JSON.stringify(scan)}`, () => {
      const summary = summarizeScan(scan);
      assert.equal(summary.label.split("warplint: ")[1], label);
      assert.equal(summary.message, message);
      assert.equal(summary.complete, !summary.label.startsWith("$(warning)"));
    });
  }

  it("lets no text from a file become a link", () => {
    const problems = ['unknown key "[run](command:workbench.action.quit)"'];
    assert.doesNotMatch(summarizeScan({ files: 0, findings: 0, unread: 0, problems }).message, /\]\(/);
  });
});
