// What a demo's `demo.ts` exports. It runs in Node, and in a worker of the gallery's page, so it never uses the DOM.
import type { Device, Stream } from "brooklet";

/** Says what a slow step is doing, such as "Sorting 200,000 triangles", and how much of it is done, from 0 to 1. */
export type Progress = (text: string, fraction?: number) => void;

/** One setting. With `range` it is a slider, with `options` a list, with `accept` a file, and otherwise a checkbox. */
export interface Control<Value = unknown> {
  /** With no label the setting is not shown, and only the demo's panel changes it. */
  label?: string;
  value: Value;
  range?: readonly [min: number, max: number, step: number];
  options?: readonly string[];
  /** The kinds of file, as an `<input>` takes them. */
  accept?: string;
  multiple?: boolean;
  /** Makes the value from the chosen files. What it throws is shown beside the control, and the old value stays. */
  read?(files: File[], progress: Progress): Promise<Value>;
  /** Whether a change starts the demo again. If that throws, the error is shown and the old simulation goes on. */
  restarts?: boolean;
  /**
   * Shows the control only while each of these settings has one of these values, as in `{ view: ["sound"] }`.
   * A file's setting counts here as "sample", "file" or "live".
   */
  when?: Record<string, readonly unknown[]>;
}

export type Controls = Record<string, Control>;

type Widen<Value> = Value extends boolean ? boolean : Value;

/** The current value of each control. The player changes this object in place. */
export type Settings<Of extends Controls = Controls> = { [Key in keyof Of]: Widen<Of[Key]["value"]> };

/** Text over the picture, such as a mark on an axis. `x` and `y` go from 0 to 1, from the top left. */
export interface Label {
  text: string;
  x: number;
  y: number;
  /** Where `x` and `y` are on the text, from `[0, 0]` for its top left to `[1, 1]`. The default is its middle. */
  anchor?: readonly [number, number];
}

export type Figures = Record<string, number | string>;

/** A running demo. Places are in shares of the picture, from 0 to 1. The player calls one method at a time. */
export interface Simulation {
  /** What it keeps on the device. The player frees this when the demo stops. */
  state: Record<string, { dispose(): void }>;
  /** Moves on one step, and gives the picture. The other streams that it makes are freed after it. */
  frame(): Stream;
  /** The pointer went down here. */
  press?(x: number, y: number): void;
  drag?(x: number, y: number, dx: number, dy: number): void;
  /** The pointer went down and up here without moving, or Enter was pressed. */
  click?(x: number, y: number): void | Promise<void>;
  // The player asks for these four a few times a second, and after each change.
  figures?(): Figures | Promise<Figures>;
  /** The line under the picture, in place of the demo's `hint`. */
  caption?(): string;
  labels?(): Label[];
  /** What the picture's colours mean. A colour is in CSS, and may be a gradient. */
  legend?(): [colour: string, text: string][];
  /** What the demo's panel may ask for with `host.call(name, …)`. Arguments and results are copied. */
  actions?: Record<string, (...args: never[]) => unknown>;
}

export interface Demo {
  /** The kernels' text, which the page shows. */
  kernels: { source: string };
  /** A line for the visitor. */
  hint: string;
  /** How many frames make a good picture. */
  frames: number;
  controls: Controls;
  /** The figures to plot over time. */
  plots?: readonly string[];
  start(gpu: Device, settings: Settings, progress: Progress): Simulation | Promise<Simulation>;
}
