// The timeline. uPlot gives it an axis, a cursor and zooming by dragging; the bars are drawn here.

import uPlot from "uplot";
import type { Bar, Chart } from "../src/profileViews.ts";
import { ask, button, element, sourceLink, timeText } from "./dom.ts";

const laneHeight = 26;
const axisHeight = 32;
const shortestView = 100; // nanoseconds
const help =
  "Drag to zoom, and click a bar for its source. Keys: arrows select, + and − zoom, 0 shows all, Enter opens.";

/** A bar, by the index of its lane and its own index there. */
interface Place {
  readonly lane: number;
  readonly index: number;
}

function themeColor(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`);
}

/** Returns the index of the first bar that ends after a time. */
function firstAfter(bars: readonly Bar[], time: number): number {
  let [low, high] = [0, bars.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = (bars[middle]?.[1] ?? 0) > time ? [low, middle] : [middle + 1, high];
  }
  return low;
}

export class Timeline {
  readonly element: HTMLElement;
  readonly #area = element("div", "timeline");
  readonly #readout = element("p", "readout quiet", help);
  readonly #plot: uPlot;
  #selected: Place | undefined;

  /** It follows the window's size and theme until `signal` aborts. */
  constructor(
    private readonly chart: Chart,
    signal: AbortSignal,
  ) {
    const height = chart.lanes.length * laneHeight + axisHeight;
    this.#plot = new uPlot(this.#options(height), [[0, chart.length], []], this.#area);
    this.#area.tabIndex = 0;
    this.#area.role = "application";
    this.#area.ariaLabel = `Timeline. ${help}`;
    this.#readout.ariaLive = "polite";
    this.#area.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#press(event.key)) {
        event.preventDefault();
      }
    });
    this.#plot.over.addEventListener("click", () => this.#press("Enter"));
    const zoom = (label: string, key: string): HTMLElement => button("link", label, () => this.#press(key));
    const controls = element(
      "p",
      "actions",
      zoom("Zoom in", "+"),
      zoom("Zoom out", "-"),
      zoom("Show all", "0"),
    );
    this.element = element("div", "", this.#area, element("div", "split", this.#readout, controls));

    const sizes = new ResizeObserver(() => {
      this.#plot.setSize({ width: this.#area.clientWidth, height });
    });
    sizes.observe(this.#area);
    const themes = new MutationObserver(() => {
      this.#plot.redraw(false, true);
    });
    themes.observe(document.documentElement, { attributeFilter: ["style"] });
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      themes.disconnect();
      this.#plot.destroy();
    });
  }

  #options(height: number): uPlot.Options {
    const { lanes } = this.chart;
    const axis = {
      stroke: () => themeColor("foreground"),
      font: `12px ${themeColor("font-family")}`,
      ticks: { show: false },
    };
    return {
      width: 600,
      height,
      padding: [0, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: true, y: false, dist: 4 } },
      series: [{}, {}],
      scales: { x: { time: false }, y: { dir: -1, range: [0, lanes.length] } },
      axes: [
        {
          ...axis,
          size: axisHeight,
          space: 90,
          grid: { stroke: () => themeColor("editorWidget-border"), width: 1 },
          values: (_, times) => times.map((time) => (time === 0 ? "0" : timeText(time, 9))),
        },
        {
          ...axis,
          size: 80,
          grid: { show: false },
          splits: () => lanes.map((_, i) => i + 0.5),
          values: () => lanes.map(({ name }) => name),
        },
      ],
      hooks: {
        draw: [
          (plot) => {
            this.#draw(plot);
          },
        ],
        setCursor: [
          (plot) => {
            this.#point(plot);
          },
        ],
      },
    };
  }

  #draw(plot: uPlot): void {
    const { ctx, bbox } = plot;
    const { min = 0, max = 0 } = plot.scales.x ?? {};
    const ratio = devicePixelRatio;
    const [height, ink] = [(laneHeight - 6) * ratio, themeColor("editor-background")];
    this.#area.dataset.view = `${Math.round(min)}-${Math.round(max)}`;
    ctx.save();
    Object.assign(ctx, {
      font: `${11 * ratio}px ${themeColor("font-family")}`,
      textAlign: "left",
      textBaseline: "middle",
    });
    this.chart.lanes.forEach(({ name, idle, bars }, lane) => {
      const top = plot.valToPos(lane, "y", true) + 3 * ratio;
      const onHost = name === "Host" || name === "CUDA calls";
      const color = themeColor(idle ? "charts-red" : onHost ? "charts-purple" : "charts-blue");
      const first = firstAfter(bars, min);
      bars.slice(first, firstAfter(bars, max) + 1).forEach(([start, end, label], i) => {
        const left = Math.max(plot.valToPos(start, "x", true), bbox.left);
        const width = Math.min(plot.valToPos(end, "x", true), bbox.left + bbox.width) - left;
        if (width <= 0) {
          return;
        }
        const selected = this.#selected?.lane === lane && this.#selected.index === first + i;
        ctx.fillStyle = selected ? themeColor("foreground") : color;
        // A wide bar leaves a seam beside the next. A narrow one is as faint as it is narrow.
        ctx.fillRect(left, top, width > 4 ? width - 1 : Math.max(width, selected ? 2 : 0.1), height);
        ctx.fillStyle = ink;
        const letters = Math.floor(width / (6.2 * ratio)) - 1;
        const text = this.chart.labels[label]?.label ?? "";
        if (letters >= 5) {
          const fitted = text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
          ctx.fillText(fitted, left + 3 * ratio, top + height / 2, width - 6 * ratio);
        }
      });
    });
    ctx.restore();
  }

  /** Selects the bar under the mouse. */
  #point(plot: uPlot): void {
    const { left = -1, top = -1 } = plot.cursor;
    if (left < 0) {
      return;
    }
    const lane = Math.floor(plot.posToVal(top, "y"));
    const bars = this.chart.lanes[lane]?.bars ?? [];
    const index = firstAfter(bars, plot.posToVal(left - 1, "x"));
    const isUnder = (bars[index]?.[0] ?? Infinity) <= plot.posToVal(left + 1, "x");
    this.#select(isUnder ? { lane, index } : undefined);
  }

  #barAt(place: Place | undefined): Bar | undefined {
    return place && this.chart.lanes[place.lane]?.bars[place.index];
  }

  #select(place: Place | undefined): void {
    const bar = this.#barAt(place);
    if (bar === this.#barAt(this.#selected)) {
      return;
    }
    this.#selected = place;
    this.#plot.redraw(false);
    const label = bar && this.chart.labels[bar[2]];
    if (!label) {
      this.#readout.replaceChildren(help);
      return;
    }
    const [start, end, , count] = bar;
    const others = count > 1 ? ` and ${count - 1} more` : "";
    const links = label.links.map((link) => sourceLink(link));
    // A function's label names its place, which its link does too.
    const name = label.links.reduce((text, link) => text.replace(` (${link.label})`, ""), label.label);
    this.#readout.replaceChildren(`${timeText(end - start)}: ${name}${others}`, ...links);
  }

  /** Reports whether the key means anything here. */
  #press(key: string): boolean {
    const { min = 0, max = 0 } = this.#plot.scales.x ?? {};
    const bar = this.#barAt(this.#selected);
    const middle = bar ? (bar[0] + bar[1]) / 2 : (min + max) / 2;
    const link = bar && this.chart.labels[bar[2]]?.links[0];
    const zoom = new Map([
      ["+", 0.5],
      ["=", 0.5],
      ["-", 2],
      ["0", Infinity],
    ]).get(key);
    if (zoom !== undefined) {
      this.#view(middle, (max - min) * zoom);
    } else if (key.startsWith("Arrow")) {
      this.#move(key, middle);
    } else if (key === "Enter" && link) {
      ask({ kind: "source", link });
    } else {
      return false;
    }
    return true;
  }

  /** Selects a neighbour, and brings it into view. The first move selects an idle gap, if there is one. */
  #move(key: string, time: number): void {
    const { lanes } = this.chart;
    const within = (n: number, count: number): number => Math.min(Math.max(n, 0), count - 1);
    const from = this.#selected;
    const down = Number(key === "ArrowDown") - Number(key === "ArrowUp");
    const right = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    const lane = from
      ? within(from.lane + down, lanes.length)
      : lanes.findLastIndex(({ bars }) => bars.length > 0);
    const bars = lanes[lane]?.bars ?? [];
    const index = within(from?.lane === lane ? from.index + right : firstAfter(bars, time), bars.length);
    const { min = 0, max = 0 } = this.#plot.scales.x ?? {};
    const bar = bars[index];
    if (bar) {
      this.#select({ lane, index });
    }
    if (bar && (bar[1] < min || bar[0] > max)) {
      this.#view((bar[0] + bar[1]) / 2, max - min);
    }
  }

  #view(middle: number, wanted: number): void {
    const length = Math.min(Math.max(wanted, shortestView), this.chart.length);
    const min = Math.min(Math.max(middle - length / 2, 0), this.chart.length - length);
    this.#plot.setScale("x", { min, max: min + length });
  }
}
