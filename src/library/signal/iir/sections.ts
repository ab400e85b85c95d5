// Second-order sections on the host, in float64.
//
// SciPy's state (z₁, z₂) suits float64 alone: with poles near 1, the filter is in the last digits of a₁, a₂ and z₁ + z₂.
// The kernels keep u = z₁ and v = z₂ + p z₁, where p is the real part of a pole. Then a step is
//
//   y = direct x + u,   u′ = q u + v + toU x,   v′ = coupling u + p v + toV x,
//
// and each small quantity has a number of its own, which float32 holds to its full precision.

import { ArgumentError, type HostArray, Stream } from "brooklet";
import { demand } from "../../shared/checks.js";

/** Rows of `[b0, b1, b2, 1, a1, a2]`, as `butter` gives with `output: "sos"`. A stream must be float64. */
export type Sos = HostArray | Stream;

export interface Section extends Readonly<Record<"p" | "q" | "coupling" | "direct" | "toU" | "toV", number>> {
  readonly row: readonly number[];
  /** The size of the larger pole. */
  readonly radius: number;
}

const MAX_SECTIONS = 256;

export function sectionOf(row: readonly number[]): Section {
  const [b0, b1, b2, , a1, a2] = row;
  const [centre, toU] = [-a1 / 2, b1 - a1 * b0];
  const discriminant = centre * centre - a2;
  // Of real poles, v takes the slower, so that the faster one's rounding errors do not gather in it.
  const p = centre + (centre < 0 ? -1 : 1) * Math.sqrt(Math.max(discriminant, 0));
  const [coupling, radius] = discriminant < 0 ? [discriminant, Math.sqrt(a2)] : [0, Math.abs(p)];
  return { row, radius, p, q: -a1 - p, coupling, direct: b0, toU, toV: b2 - a2 * b0 + p * toU };
}

function rowsOf(sos: Sos): unknown[] {
  if (sos instanceof Stream) {
    if (sos.shape.at(-1) !== 6 || sos.shape.length > 2) return [];
    const numbers = Array.from(sos.readSync());
    return Array.from({ length: numbers.length / 6 }, (_, i) => numbers.slice(6 * i, 6 * i + 6));
  }
  return Array.isArray(sos) && typeof sos[0] !== "number" ? sos : [sos];
}

export function checkSections(name: string, sos: Sos): Section[] {
  const rows = rowsOf(sos) as ArrayLike<number>[];
  const wanted = `1 to ${MAX_SECTIONS} rows of six numbers, as butter() gives with { output: "sos" }`;
  demand(
    rows.length > 0 && rows.length <= MAX_SECTIONS && rows.every((row) => row?.length === 6),
    name,
    "sos",
    wanted,
    sos,
  );
  // gpu.stream(sos) gives float32, whose rounding can change the results of a sharp filter by a tenth or more.
  if (sos instanceof Stream && sos.dtype !== "float64")
    throw new ArgumentError(
      `${name}: 'sos' is a stream of ${sos.dtype}, which has too few digits for a filter; pass the host array itself`,
    );
  return rows.map((given, i) => {
    const row = Array.from(given);
    for (const [k, number] of row.entries()) demand(Number.isFinite(number), name, `sos[${i}][${k}]`, "finite", number);
    demand(row[3] === 1, name, `sos[${i}][3]`, "1", row[3]);
    const section = sectionOf(row);
    // Rounding can move a double pole on the circle this far.
    if (section.radius <= 1 + 1e-7) return section;
    throw new ArgumentError(
      `${name}: the filter is unstable: section ${i} has a pole of size ${section.radius}, above 1`,
    );
  });
}

/** Each section's (u, v), and the filter's output, once an input of 1 has lasted for ever. A pole at 1 leaves none. */
export function steadyState(sections: readonly Section[]): { states: number[][]; gain: number } {
  let gain = 1;
  const states = sections.map(({ row: [b0, b1, b2, , a1, a2], p, q, coupling, toU, toV }) => {
    const scale = gain / ((1 - p) * (1 - q) - coupling);
    gain *= (b0 + b1 + b2) / (1 + a1 + a2);
    return [scale * ((1 - p) * toU + toV), scale * (coupling * toU + (1 - q) * toV)];
  });
  return { states, gain };
}

export function checkSettles(name: string, sections: readonly Section[]): void {
  if (!Number.isFinite(steadyState(sections).gain))
    throw new ArgumentError(`${name}: the filter has a pole at 1, so it has no steady state to start from`);
}

/** The state (u, v, u, v) of two sections in a row, one sample after `state` with no input. */
export function stepOf([first, second]: readonly Section[], [u, v, u2, v2]: readonly number[]): number[] {
  return [
    first.q * u + v,
    first.coupling * u + first.p * v,
    second.q * u2 + v2 + second.toU * u,
    second.coupling * u2 + second.p * v2 + second.toV * u,
  ];
}
