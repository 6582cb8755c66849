// The pieces that screens are made of. Text only ever becomes text nodes, so a name in a profile cannot be markup.

import type { Cause, Labelled, Link, Request } from "../src/profileViews.ts";

declare function acquireVsCodeApi(): { postMessage(request: Request): void };

const host = acquireVsCodeApi();

export function ask(request: Request): void {
  host.postMessage(request);
}

export type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function button(className: string, label: string, onClick: () => void): HTMLButtonElement {
  const made = element("button", className, label);
  made.addEventListener("click", onClick);
  return made;
}

export function section(heading: string, ...children: Child[]): HTMLElement {
  return element("section", "", element("h2", "", heading), ...children);
}

export function sourceLink(link: Link, label: string = link.label): HTMLButtonElement {
  const made = button("link", label, () => {
    ask({ kind: "source", link });
  });
  made.title = link.label.endsWith("?") ? `This may be ${link.label.slice(0, -1)}` : `Go to ${link.label}`;
  return made;
}

/** A label that leads to its first place in source, if it has one, and is followed by links to the others. */
export function labelled({ label, links: [first, ...others] }: Labelled): HTMLElement {
  return element(
    "span",
    "name",
    first ? sourceLink(first, label) : label,
    ...others.map((link) => sourceLink(link)),
  );
}

/** A bar as long as a percentage. The figure beside it says the same, so it is hidden from screen readers. */
export function meter(percent: number, className = ""): HTMLElement {
  const fill = element("span", `fill ${className}`);
  fill.style.width = `${Math.min(percent, 100)}%`;
  const made = element("span", "meter", fill);
  made.ariaHidden = "true";
  return made;
}

export function causeList(causes: readonly Cause[]): HTMLElement {
  return element("ol", "causes", ...causes.map(causeItem));
}

function causeItem({ rule, heading, message, advice, share, links }: Cause): HTMLElement {
  const gain = share > 0 ? [element("span", "gain", `up to ${percentText(share)} to gain`)] : [];
  return element(
    "li",
    "",
    element("h3", "", heading, ...gain),
    element("p", "", message),
    element("p", "advice", ...withCode(advice.join(" "))),
    element(
      "p",
      "actions",
      ...links.map((link) => sourceLink(link)),
      button("link", "Full explanation", () => {
        ask({ kind: "rule", rule });
      }),
    ),
  );
}

function withCode(text: string): Child[] {
  return text.split("`").map((part, i) => (i % 2 === 1 ? element("code", "", part) : part));
}

export function notes(sentences: readonly string[]): HTMLElement {
  return element("p", "quiet", sentences.join(" "));
}

export function percentText(percent: number): string {
  return `${percent > 0 && percent < 1 ? Math.max(percent, 0.1).toFixed(1) : percent.toFixed(0)}%`;
}

const units = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
] as const;

export function timeText(nanoseconds: number, digits = 3): string {
  const [size, unit] = units.find(([least]) => nanoseconds >= least) ?? [1, "ns"];
  return nanoseconds === 0 ? "–" : `${Number((nanoseconds / size).toPrecision(digits))} ${unit}`;
}
