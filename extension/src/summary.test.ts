import assert from "node:assert/strict";
import { describe, it } from "node:test";
import type { Status } from "./protocol.ts";
import { summarize, type Summary } from "./summary.ts";

const clean: Status = {
  uri: "file:///a.cu",
  version: 1,
  kind: "source",
  findings: 0,
  hints: 0,
  held: 0,
  functions: 3,
  deviceFunctions: 0,
  kernels: 1,
  statements: 40,
  skipped: 0,
  missingIncludes: [],
  toolkit: "12.4",
  toolkitAssumed: false,
  reports: 0,
  commands: 0,
  limits: [],
  config: "",
  build: "",
};

function summary(changes: Partial<Status>): Summary {
  return summarize({ ...clean, ...changes }) ?? assert.fail("no summary");
}

describe("summarize", () => {
  it("says nothing of an unrelated file", () => {
    assert.equal(summarize({ ...clean, kind: "unrelated" }), undefined);
  });

  it("accounts for a clean source file", () => {
    assert.deepEqual(summary({ config: "/p/.warplint.toml" }), {
      label: "$(check) warplint: 1 kernel",
      tooltip: [
        "0 findings.",
        "Analysed 1 kernel and 3 host functions.",
        "Skipped 0 of 40 statements.",
        "Judged against CUDA 12.4.",
        "Configured by /p/.warplint.toml",
      ].join("\n"),
    });
  });

  it("counts the statements of a script that defines nothing", () => {
    assert.equal(summary({ kernels: 0, functions: 0 }).label, "$(check) warplint: 40 statements");
  });

  it("keeps the check mark from a file with a gap in a kernel", () => {
    const whole = { kernel: "add", checked: ["1 launch"], gaps: [] };
    const partial = { kernel: "scan", checked: [], gaps: [{ what: "launch not found", remedy: "Open it." }] };
    assert.equal(summary({ coverage: [whole] }).label, "$(check) warplint: 1 kernel");
    assert.equal(summary({ coverage: [partial] }).label, "$(question) warplint: 1 kernel, checked in part");
    const { label, tooltip } = summary({ kernels: 2, coverage: [whole, partial] });
    assert.equal(label, "$(question) warplint: 2 kernels, 1 checked in part");
    assert.match(tooltip, /^scan: launch not found\.$/m);
  });

  const labels: [Partial<Status>, string][] = [
    [{ findings: 2, kernels: 0 }, "$(search) warplint: 3 functions"],
    [{ kernels: 0, deviceFunctions: 2 }, "$(check) warplint: 5 functions"],
    [{ held: 1 }, "$(edit) warplint: 1 kernel"],
    [{ provisional: true }, "$(edit) warplint: 1 kernel"],
    [{ provisional: true, findings: 1 }, "$(search) warplint: 1 kernel"],
    [{ toolkitAssumed: true }, "$(check) warplint: 1 kernel, CUDA 12.4 assumed"],
    [{ skipped: 2 }, "$(question) warplint: 1 kernel, 2 statements skipped"],
    [{ missingIncludes: ["$(bug).h"] }, "$(question) warplint: 1 kernel, 1 include missing"],
    [{ limits: ["Nesting is too deep."] }, "$(question) warplint: 1 kernel, cut short"],
    [{ kind: "log", findings: 1 }, "$(search) warplint: 1 finding"],
    [{ kind: "script", commands: 2 }, "$(check) warplint: 2 commands"],
    [{ kind: "unrelated", limits: ["It failed."] }, "$(circle-slash) warplint: not checked"],
    [{ kind: "excluded" }, "$(circle-slash) warplint: not checked"],
  ];
  for (const [changes, label] of labels) {
    it(`labels ${JSON.stringify(changes)}`, () => {
      assert.equal(summary(changes).label, label);
    });
  }

  it("counts hints, held findings and device functions apart", () => {
    assert.match(
      summary({ hints: 2, held: 1, deviceFunctions: 1 }).tooltip,
      /^0 findings and 2 hints\.\n1 more will show.*\nAnalysed 1 kernel, 1 device function and 3 host/,
    );
  });

  it("gives the reason that an analysis was cut short", () => {
    assert.match(summary({ limits: ["Nesting is too deep."] }).tooltip, /^Nesting is too deep\.$/m);
  });

  it("names the first missing includes, and counts the rest", () => {
    const missingIncludes = Array.from({ length: 10 }, (_, i) => `${i}.h`);
    assert.match(summary({ missingIncludes }).tooltip, /Not found: 0\.h, .*, 7\.h and 2 more\./);
  });

  it("lets no name from a file start a line of its own", () => {
    assert.match(summary({ missingIncludes: ["a\n0 findings\u202e.h"] }).tooltip, /: a 0 findings \.h\./);
  });
});
