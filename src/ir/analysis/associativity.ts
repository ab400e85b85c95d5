// Tries a reducer on a few small values, to find one whose result depends on how the elements are grouped. A sound
// reducer may need its values to be positive, below 1 or in order, so one failed trial is not enough to condemn it.

import { Builder } from "../core/builder.js";
import { type Block, isReal, type Loop, type Value, walk } from "../core/nodes.js";
import { Rewriter } from "../core/rewrite.js";
import { withoutArrays } from "../passes/arrays.js";

type Element = readonly number[];

/** Three elements, and what they give when the first two are merged first, and when the last two are. */
export interface Counterexample {
  readonly elements: readonly Element[];
  readonly results: readonly [Element, Element];
}

/** Each is tried in every rotation. For an integer type the numbers are multiplied by 8, to make them whole. */
const SAMPLES = {
  small: [2, 3, 5],
  large: [20, 110, 45],
  fractions: [0.125, 0.375, 0.25],
  signed: [-0.375, 0.25, -0.125],
};
/** Any constant of the reducer. It is neither 0 nor 1, which hide a product or a power. */
const CONSTANT = 7;
/** The steps of all trials together. */
const MAX_STEPS = 50_000;
const TOLERANCE = 1e-3;

/** Thrown where a trial can show nothing: the reducer reads a table, fails, or takes too long. */
const UNKNOWN = Symbol("unknown");

/** Runs a reducer on constants, which the builder folds. */
class Interpreter extends Rewriter {
  #steps = 0;
  #scalars: Element = [];

  constructor(readonly body: Block) {
    super(new Builder(), ({ op, type, data }, [condition], b) => {
      if (op === "gather" || op === "size" || (op === "fail" && condition.data)) throw UNKNOWN;
      if (op === "argument") return b.const(type, this.#scalars[data]);
      return op === "constant" ? b.const(type, CONSTANT) : undefined;
    });
  }

  merge(earlier: Element, later: Element): Element {
    this.#scalars = [...earlier, ...later];
    return this.run(this.body).map(({ data }) => data);
  }

  /** Every step and every iteration comes through here, so it is where the time is bounded. */
  override getAll(values: readonly Value[]): Value[] {
    if (++this.#steps > MAX_STEPS) throw UNKNOWN;
    return super.getAll(values);
  }

  protected override loop(loop: Loop): Value[] {
    return this.unroll(loop);
  }
}

/**
 * Samples at and beside each number that the body compares with, as `if (x > 128) r++` does. They repeat numbers, so they
 * would wrong a reducer of keys and values, which needs its keys in order.
 */
function samplesAtThresholds(body: Block): number[][] {
  const thresholds = new Set([CONSTANT]);
  walk(body, (step) => {
    if (step.kind !== "value") return;
    if (step.op === "isnan") thresholds.add(Number.NaN);
    if (/^(lt|le|eq|ne|min|max)$/.test(step.op))
      for (const { op, data } of step.args) if (op === "const") thresholds.add(data);
  });
  return [...thresholds].flatMap((at) => [
    [at, at, (at || 0) + 2],
    [Math.min(at - 1, 1), (at || 0) + 1, (at || 0) + 1],
  ]);
}

export function findCounterexample(body: Block): Counterexample | undefined {
  const types = body.yields.map(({ type }) => type);
  const reducer = new Interpreter(withoutArrays(body));
  const differ = (x: Element, y: Element): boolean => {
    const slack = TOLERANCE * Math.max(...x.map(Math.abs), ...y.map(Math.abs), 0.1);
    return x.some((number, k) => Math.abs(number - y[k]) > (isReal(types[k]) ? slack : 0));
  };

  /** `slope` makes an element's components rise, fall or stay equal. */
  const trial = (sample: readonly number[], slope: number): Counterexample | undefined => {
    const given = sample.map((number) =>
      types.map((type, k) => {
        const component = number * (1 + (slope < 0 ? types.length - 1 - k : slope * k));
        if (type === "bool") return Number(component !== sample[0]);
        const whole = Number.isInteger(number) ? component : 8 * component;
        return isReal(type) ? component : type === "uint" ? Math.abs(whole) : whole;
      }),
    );
    for (const first of given.keys()) {
      const [x, y, z] = [...given.slice(first), ...given];
      const results = [reducer.merge(reducer.merge(x, y), z), reducer.merge(x, reducer.merge(y, z))] as const;
      if (differ(...results)) return { elements: [x, y, z], results };
    }
    return undefined;
  };

  /** The usual mistake does something to each number of the element, and not to that of the accumulator. */
  const isOneSided = ({ elements }: Counterexample): boolean => {
    let isUneven = false;
    for (const [i, x] of elements.entries()) {
      const y = elements[(i + 1) % 3];
      const [merged, swapped] = [reducer.merge(x, y), reducer.merge(y, x)];
      // Where one component steers another, the elements may have a form that these samples lack.
      const mixed = reducer.merge(x.with(0, y[0]), y.with(0, x[0]));
      if (new Set(merged).size > 1 || differ(mixed, merged.with(0, swapped[0]))) return false;
      isUneven ||= differ(merged, swapped) || Number.isNaN(merged[0]) !== Number.isNaN(swapped[0]);
    }
    return isUneven;
  };

  try {
    const level = [...Object.values(SAMPLES), ...(types.length === 1 ? samplesAtThresholds(body) : [])].map((sample) =>
      trial(sample, 0),
    );
    const oneSided = level.find((found) => found && isOneSided(found));
    const positive = [SAMPLES.small, SAMPLES.large, SAMPLES.fractions].map(
      (sample, i) => level[i] ?? (trial(sample, 1) && trial(sample, -1)),
    );
    return oneSided ?? (positive.every(Boolean) ? positive[0] : undefined);
  } catch (error) {
    if (error !== UNKNOWN) throw error;
    return undefined;
  }
}
