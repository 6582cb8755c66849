import type { Kernel, Profile, PythonFunction, Share } from "../src/profileViews.ts";
import {
  ask,
  button,
  causeList,
  element,
  labelled,
  meter,
  notes,
  percentText,
  section,
  timeText,
} from "./dom.ts";
import { sortableTable, type Column } from "./table.ts";
import { Timeline } from "./timeline.ts";

export function profileScreen(profile: Profile, signal: AbortSignal): HTMLElement[] {
  const { steps, causes, shares, chart, kernels, functions, lines } = profile;
  const each = steps > 0 ? ", in each step" : "";
  const compare = button("link", "Compare with a later run…", () => {
    ask({ kind: "compare" });
  });
  return [
    element("h1", "", profile.headline),
    element("div", "split", element("p", "quiet", profile.title), compare),
    causes.length > 0 ? section("Causes, by the time to gain", causeList(causes)) : nextSection(profile),
    shares.length > 0 &&
      section(`Where the time went${each}`, element("div", "shares", ...shares.flatMap(shareRow))),
    chart && section("Timeline", new Timeline(chart, signal).element),
    lines.length > 0 &&
      section("Hot lines", element("ul", "", ...lines.map((line) => element("li", "", labelled(line))))),
    kernels.length > 0 && section(`Kernels${each}`, sortableTable(kernels, kernelColumns(kernels, steps))),
    functions.length > 0 &&
      section(`Python functions${each}`, sortableTable(functions, functionColumns(steps))),
    causes.length > 0 && nextSection(profile),
    notes(profile.notes),
  ].filter((part) => part instanceof HTMLElement);
}

function nextSection({ causes, next, command }: Profile): HTMLElement {
  const copy = button("link", "Copy", () => {
    ask({ kind: "copy", text: command });
  });
  return section(
    causes.length > 0 ? "Next" : "No cause of slowness was found",
    element("p", "", next),
    element("p", "actions", element("code", "", command), copy),
  );
}

function shareRow({ label, time, percent, idle }: Share): HTMLElement[] {
  return [
    element("span", "name", label),
    meter(percent, idle ? "idle" : ""),
    element("span", "number", percentText(percent)),
    element("span", "number", timeText(time)),
  ];
}

function perStep<Row>(
  heading: string,
  steps: number,
  key: (row: Row) => number,
  text: (n: number) => string,
): Column<Row> {
  return { heading, key, cell: (row) => [text(key(row) / Math.max(steps, 1))] };
}

function countText(n: number): string {
  return n.toLocaleString("en", { maximumFractionDigits: 1 });
}

function percentColumn(heading: string, of: (kernel: Kernel) => number | null): Column<Kernel> {
  return {
    heading,
    key: (kernel) => of(kernel) ?? -1,
    cell: (kernel) => {
      const percent = of(kernel);
      return percent === null ? ["–"] : [percentText(percent), meter(percent)];
    },
  };
}

function kernelColumns(kernels: readonly Kernel[], steps: number): Column<Kernel>[] {
  const name = (kernel: Kernel): HTMLElement[] => [
    Object.assign(labelled(kernel), { title: kernel.signature }),
  ];
  const limits = [
    percentColumn("Of peak memory", ({ memory }) => memory),
    percentColumn("Of peak compute", ({ compute }) => compute),
  ];
  return [
    { heading: "Kernel", key: ({ label }) => label, cell: name },
    percentColumn("Share", ({ percent }) => percent),
    perStep("Time", steps, ({ time }) => time, timeText),
    ...(kernels.some(({ memory }) => memory !== null) ? limits : []),
    perStep("Launches", steps, ({ calls }) => calls, countText),
    {
      heading: "Registers",
      key: ({ registers }) => registers,
      cell: ({ registers }) => [String(registers || "–")],
    },
  ];
}

function functionColumns(steps: number): Column<PythonFunction>[] {
  return [
    { heading: "Function", key: ({ label }) => label, cell: (row) => [labelled(row)] },
    perStep("On the host", steps, ({ host }) => host, timeText),
    perStep("On the GPU", steps, ({ gpu }) => gpu, timeText),
    perStep("GPU idle", steps, ({ idle }) => idle, timeText),
    perStep("Calls", steps, ({ calls }) => calls, countText),
  ];
}
