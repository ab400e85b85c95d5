import { formatShape, type HostArray, ShapeError, type Stream, sameShape, sizeOf } from "brooklet";
import { checkArity, checkOptions, checkStreams } from "../../shared/checks.js";
import { inDType } from "../../shared/dtypes.js";
import { withStreams } from "../../shared/operands.js";
import { rowsAlong } from "../rows.js";
import { type Cascade, cascadeOf } from "./cascade.js";
import { inWorkingDType, offsetsOf, runSections } from "./recurrence.js";
import { checkSections, checkSettles, type Section, type Sos, steadyState } from "./sections.js";

export interface SosfiltOptions {
  /** The last by default. */
  readonly axis?: number;
  /** The state to start from, as in SciPy: `[sections, …x.shape]`, with 2 in place of the signal's length. */
  readonly zi?: Stream | HostArray;
}

/** Float64 signals stay float64, and all others become float32. */
export type Filtered<X extends Stream> = X extends Stream<"float64"> ? Stream<"float64"> : Stream<"float32">;

export const resultDType = (x: Stream): "float32" | "float64" => (x.dtype === "float64" ? "float64" : "float32");

/** For `runSections`: the steady states under inputs of the `[rows, 1]` `levels`. */
export function steadyStarts(sections: readonly Section[], levels: Stream): (section: number) => Stream {
  const { states } = steadyState(sections);
  return (i) => levels.expandDims(2).mul([...states[i], ...states[i + 1]]);
}

function filterFromRest({ sections }: Cascade, x: Stream): Stream {
  const [rows, n] = x.shape;
  // A filter that has no time to settle may give far less than the offset, which would then drown its results.
  if (sections.some(({ radius }) => n * (1 - radius) < 1))
    return runSections(sections, x, { startOf: () => x.device.zeros([rows, 1, 4], x.dtype) }).y;
  const offsets = offsetsOf(x);
  const startOf = steadyStarts(sections, offsets.neg());
  return runSections(sections, x, { startOf, offsets: [offsets, offsets.mul(steadyState(sections).gain)] }).y;
}

/**
 * Filters from SciPy's state, which is `[sections, rows / inner, 2, inner]`, and gives the last state in the same form.
 * Only float64 can hold such a state, and WebGL1 cannot compute with that, so the host converts it.
 */
function filterFrom(
  { sections, scales }: Cascade,
  x: Stream,
  zi: ArrayLike<number>,
  inner: number,
): [Stream, Float64Array] {
  const [gpu, [rows, n]] = [x.device, x.shape];
  const { states: steady, gain } = steadyState(sections);
  const placeOf = (section: number, row: number): number => 2 * (section * rows + row) - (row % inner);
  // A state that is not at rest is taken to continue a signal, so the filter has had time to settle.
  const hasSettled = sections.every(({ radius }) => n * (1 - radius) >= 1) || Array.from(zi).some((z) => z !== 0);
  const offsets = hasSettled && sections.every(({ radius }) => radius < 1) ? offsetsOf(x) : undefined;
  const levels = offsets?.readSync();
  const shiftOf = (section: number, row: number, k: number): number => (levels ? levels[row] * steady[section][k] : 0);
  function startOf(first: number): Stream {
    const start = new (x.dtype === "float64" ? Float64Array : Float32Array)(4 * rows);
    for (let i = first; i < Math.min(first + 2, scales.length); i++)
      for (let row = 0; row < rows; row++) {
        const [at, to] = [placeOf(i, row), 4 * row + 2 * (i - first)];
        start[to] = scales[i] * zi[at] - shiftOf(i, row, 0);
        start[to + 1] = scales[i] * (zi[at + inner] + sections[i].p * zi[at]) - shiftOf(i, row, 1);
      }
    return gpu.stream(start, [rows, 1, 4]);
  }
  const { y, states } = runSections(sections, x, {
    startOf,
    offsets: offsets && [offsets, offsets.mul(gain)],
    wantsStates: true,
  });
  const [ends, zf] = [gpu.stack(states).readSync(), new Float64Array(zi.length)];
  for (const [i, scale] of scales.entries())
    for (let row = 0; row < rows; row++) {
      const [at, from] = [placeOf(i, row), 4 * ((i >> 1) * rows + row) + 2 * (i & 1)];
      zf[at] = (ends[from] + shiftOf(i, row, 0)) / scale;
      zf[at + inner] = (ends[from + 1] + shiftOf(i, row, 1)) / scale - sections[i].p * zf[at];
    }
  return [y, zf];
}

/**
 * Filters each signal along an axis with second-order sections, causally. Given the state `zi`, it also returns the last
 * state `zf`, from which the next part of the signal continues; it then waits for the GPU.
 */
export function sosfilt<X extends Stream>(
  sos: Sos,
  x: X,
  options: SosfiltOptions & { readonly zi: Stream | HostArray },
): { y: Filtered<X>; zf: Stream<"float64"> };
export function sosfilt<X extends Stream>(sos: Sos, x: X, options?: Omit<SosfiltOptions, "zi">): Filtered<X>;
export function sosfilt(sos: Sos, x: Stream, options: SosfiltOptions = {}): Stream | { y: Stream; zf: Stream } {
  checkArity("sosfilt", arguments, 3);
  const name = "sosfilt";
  const sections = checkSections(name, sos);
  checkStreams(name, { x });
  const { axis: given = -1, zi } = checkOptions(name, options, { axis: "number", zi: "any" });
  const gpu = x.device;
  return gpu.scope(() => {
    const { rows, axis, restore } = rowsAlong(name, x, given);
    const cascade = cascadeOf(sections, rows.shape[1], zi !== undefined);
    const signals = inWorkingDType(name, rows, cascade);
    const finish = (y: Stream): Stream => restore(inDType(y, resultDType(x)));
    if (zi === undefined) return finish(x.size === 0 ? signals : filterFromRest(cascade, signals));
    const shape = [sections.length, ...x.shape.with(axis, 2)];
    function read({ zi }: { zi: Stream }): ArrayLike<number> {
      if (sameShape(zi.shape, shape)) return zi.readSync();
      throw new ShapeError(`${name}: 'zi' must have the shape ${formatShape(shape)}, but has ${formatShape(zi.shape)}`);
    }
    const start = withStreams(name, { x, zi }, read, { zi: "float64" });
    const inner = sizeOf(x.shape.slice(axis + 1));
    const [y, zf] = x.size === 0 ? [signals, new Float64Array(0)] : filterFrom(cascade, signals, start, inner);
    return { y: finish(y), zf: gpu.stream(zf, shape) };
  });
}

/** The `[sections, 2]` state of a filter whose input has always been 1. Scaled by the first sample, it avoids a jolt. */
export function sosfiltZi(sos: Sos): number[][] {
  checkArity("sosfiltZi", arguments, 1);
  const sections = checkSections("sosfiltZi", sos);
  checkSettles("sosfiltZi", sections);
  return steadyState(sections).states.map(([u, v], i) => [u, v - sections[i].p * u]);
}
