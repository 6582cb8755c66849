import type { Cause, Change, Comparison } from "../src/profileViews.ts";
import { causeList, element, labelled, notes, section, timeText, type Child } from "./dom.ts";
import { sortableTable, type Column } from "./table.ts";

export function comparisonScreen(title: string, comparison: Comparison): HTMLElement[] {
  const { headline, ended, begun, remaining, shares, kernels } = comparison;
  const causes = (heading: string, list: readonly Cause[]): HTMLElement | false =>
    list.length > 0 && section(heading, causeList(list));
  const changes = (heading: string, name: string, list: readonly Change[]): HTMLElement | false =>
    list.length > 0 && section(heading, sortableTable(list, columns(name)));
  return [
    element("h1", "", headline),
    element("p", "quiet", title),
    notes(comparison.notes),
    ended.length > 0 &&
      section(
        "Causes that ended",
        element("ul", "", ...ended.map(({ heading }) => element("li", "faster", heading))),
      ),
    causes("New causes", begun),
    changes("Where the time changed", "Part", shares),
    changes("Kernels that changed", "Kernel", kernels),
    causes("Causes that remain", remaining),
  ].filter((part) => part instanceof HTMLElement);
}

function columns(name: string): Column<Change>[] {
  const described = (change: Change): Child[] => [
    labelled(change),
    ...change.why.map((why) => element("div", "quiet", why)),
  ];
  return [
    { heading: name, key: ({ label }) => label, cell: described },
    { heading: "Before", key: ({ before }) => before, cell: ({ before }) => [timeText(before)] },
    { heading: "After", key: ({ after }) => after, cell: ({ after }) => [timeText(after)] },
    {
      heading: "Change",
      key: ({ before, after }) => after - before,
      cell: ({ before, after, verdict }) => [element("span", after < before ? "faster" : "slower", verdict)],
    },
  ];
}
