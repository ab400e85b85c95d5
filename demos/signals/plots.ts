// Draws grids of levels as coloured plots, and labels their axes.
import type { Kernels, Stream } from "brooklet";
import type { Label, Simulation } from "../common/demo.ts";

/** Left, top, right and bottom, in shares of the picture. */
export type Box = [number, number, number, number];

/** The values of a grid's first and last samples, and the `step` between marks. With no `unit`, the marks have no text. */
export interface Axis {
  from: number;
  to: number;
  step: number;
  unit?: string;
}

export interface Plot {
  box: Box;
  title?: string;
  x: Axis;
  /** From the top down. */
  y: Axis;
}

/** One of the demo's views. `next` gives each plot's levels, from 0 to 1. */
export interface View extends Omit<Simulation, "frame"> {
  plots: Plot[];
  next(): Stream[];
}

/** The colours of the levels, for a legend. */
export const GLOW = "linear-gradient(to right, #090c16, #6a4bbd 33%, #ff6673 67%, #ffe066)";
const NIGHT = Uint8Array.of(9, 12, 22, 255);

/** Where a value lies on an axis that runs from `start` to `end`. */
const placeOf = (value: number, { from, to }: Axis, start: number, end: number): number =>
  start + ((value - from) / (to - from)) * (end - start);

function marksOf(axis: Axis, start: number, end: number): { text: string; place: number }[] {
  if (!axis.unit) return [];
  const marks = [];
  const first = Math.ceil(Math.min(axis.from, axis.to) / axis.step);
  for (let value = first * axis.step; value <= Math.max(axis.from, axis.to); value += axis.step)
    marks.push({ text: `${value} ${axis.unit}`.replace("-", "−"), place: placeOf(value, axis, start, end) });
  return marks;
}

export function labelsOf({ box: [left, top, right, bottom], title, x, y }: Plot): Label[] {
  return [
    ...marksOf(x, left, right).map(
      ({ text, place }): Label => ({ text, x: place, y: bottom + 0.015, anchor: [0.5, 0] }),
    ),
    ...marksOf(y, top, bottom).map(({ text, place }): Label => ({ text, x: left - 0.014, y: place, anchor: [1, 0.5] })),
    ...(title ? [{ text: title, x: left + 0.01, y: top + 0.01, anchor: [0, 0] as const }] : []),
  ];
}

export function drawPlots({ plot }: Kernels, [height, width]: number[], plots: Plot[], levels: Stream[]): Stream {
  let picture: Stream = levels[0].device.stream(NIGHT, [1, 1, 4]);
  for (const [i, { box, x, y }] of plots.entries()) {
    const [left, top, right, bottom] = box.map((share, side) => share * (side % 2 ? height : width));
    const spacing = (axis: Axis, start: number, end: number) => {
      const zero = placeOf(0, axis, start, end);
      return [zero, placeOf(axis.step, axis, start, end) - zero];
    };
    const draw = plot.over([height, width]);
    picture = draw(picture, levels[i], [left, top, right, bottom], spacing(x, left, right), spacing(y, top, bottom));
  }
  return picture;
}
