// Draws many small functions in one shader, to see what a driver makes of them.

import { times } from "../base/times.js";
import { Builder } from "../ir/core/builder.js";
import { type KernelIR, makeSlot } from "../ir/core/kernel.js";
import { type Block, DOMAIN, type Scalar } from "../ir/core/nodes.js";
import { call } from "../ir/core/rewrite.js";

export type Numbers = Float32Array | Int32Array | Uint32Array;

/** Draws a kernel with the driver's own operations. It has one input and one output, both four wide. */
export type Trial = (kernel: KernelIR, input: Numbers) => Numbers;

export const POINTS = 4096;

export interface Experiment {
  /** Four arguments of this type for each of the `POINTS`. */
  readonly type: Scalar;
  readonly points: Numbers;
  /** A function of the four, with one result. */
  readonly body: Block;
  /** Describes the first wrong result, or gives "". The results are every fourth number of `found`. */
  judge(found: Numbers): string;
}

/** Each copy of the points is given to four of the experiments, so that the shader holds a single copy of each. */
function draw(trial: Trial, experiments: readonly Experiment[]): Numbers {
  const [{ type, points }] = experiments;
  const b = new Builder();
  const args = times(4, (k) => b.source("element", type, 0, k));
  const results = experiments.map(({ body }) => call(b, body, args)[0]);
  const copies = Math.ceil(results.length / 4);
  const copy = b.op("shr", b.source("flat", "int", DOMAIN), Math.log2(POINTS));
  const yields = times(4, (k) =>
    b.pick(
      copy,
      times(copies, (i) => results[4 * i + k] ?? results[0]),
    ),
  );
  const input = new (points.constructor as Float32ArrayConstructor)(copies * points.length);
  for (let i = 0; i < copies; i++) input.set(points, i * points.length);
  const slots = [makeSlot("input", type, 4), makeSlot("output", results[0].type, 4)];
  return trial({ name: "probe", slots, body: b.finish(yields) }, input);
}

/** What each experiment's judge says. Those with the same points and the same type of result share a draw. */
export function runExperiments(trial: Trial, experiments: readonly Experiment[]): string[] {
  const errors = new Map<Experiment, string>();
  for (const first of experiments) {
    if (errors.has(first)) continue;
    const alike = experiments.filter(
      ({ points, body }) => points === first.points && body.yields[0].type === first.body.yields[0].type,
    );
    const found = draw(trial, alike);
    for (const [i, each] of alike.entries()) errors.set(each, each.judge(found.subarray((i & ~3) * POINTS + (i & 3))));
  }
  return experiments.map((each) => errors.get(each) as string);
}
