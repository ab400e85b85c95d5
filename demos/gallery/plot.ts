// Plots of a demo's figures over time.
import UPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Figures } from "../common/demo.ts";
import { element } from "./dom.ts";

const POINTS = 300;
const HEIGHT = 150;
const COLOURS = ["#269eff", "#ffd966", "#ff6673"];
const AXIS = { stroke: "#9aa5c0", grid: { stroke: "#ffffff12" }, font: "11px Inter Variable" };

export interface Plot {
  add(figures: Figures): void;
  clear(): void;
}

function plotIn(place: HTMLElement, title: string, stroke: string): Plot {
  const options: UPlot.Options = {
    title,
    width: place.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false } },
    axes: [{ show: false }, AXIS],
    series: [{}, { stroke, width: 2, points: { show: false } }],
  };
  const plot = new UPlot(options, [[], []], place);
  new ResizeObserver(() => plot.setSize({ width: place.clientWidth, height: HEIGHT })).observe(place);
  let values: number[] = [];
  function show(next: number[]): void {
    values = next.slice(-POINTS);
    plot.setData([[...values.keys()], values]);
  }
  return {
    add(figures) {
      const value = figures[title];
      if (typeof value === "number") show([...values, value]);
    },
    clear: () => show([]),
  };
}

export const plotsIn = (place: HTMLElement, titles: readonly string[]): Plot[] =>
  titles.map((title, i) => plotIn(place.appendChild(element("div")), title, COLOURS[i % COLOURS.length]));
