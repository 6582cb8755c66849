import { button, element, type Child } from "./dom.ts";

export interface Column<Row> {
  readonly heading: string;
  /** What the column is sorted by. Numbers start with the largest. */
  readonly key: (row: Row) => number | string;
  readonly cell: (row: Row) => Child[];
}

/** The rows that show until the user asks for all. */
const firstRows = 12;

/** A table that is sorted by a click on a heading. Its rows start in the order given. */
export function sortableTable<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): HTMLElement {
  const sorted = [...rows];
  const body = element("tbody", "");
  const classOf = (column: Column<Row>): string =>
    rows[0] !== undefined && typeof column.key(rows[0]) === "number" ? "number" : "";
  const more = button("link", `Show all ${rows.length}`, () => {
    more.hidden = true;
    fill();
  });
  more.hidden = rows.length <= firstRows;
  const fill = (): void => {
    body.replaceChildren(
      ...sorted
        .slice(0, more.hidden ? undefined : firstRows)
        .map((row) => element("tr", "", ...columns.map((c) => element("td", classOf(c), ...c.cell(row))))),
    );
  };

  const headings = columns.map((column): HTMLElement => {
    const sort = (): void => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : classOf(column) === "number";
      for (const other of headings) {
        other.ariaSort = null;
      }
      heading.ariaSort = descending ? "descending" : "ascending";
      sorted.sort((a, b) => (descending ? -1 : 1) * compare(column.key(a), column.key(b)));
      fill();
    };
    const heading = element("th", classOf(column), button("sort", column.heading, sort));
    return heading;
  });
  fill();
  return element(
    "div",
    "table",
    element("table", "", element("thead", "", element("tr", "", ...headings)), body),
    more,
  );
}

function compare(a: number | string, b: number | string): number {
  return typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b));
}
