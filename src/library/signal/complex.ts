import { formatShape, ShapeError, type Stream } from "brooklet";
import { asFloat32, checkArity, checkStreams } from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import type { Floats } from "./transform.js";

const PARTS = `
  kernel void join(float x<>, float y<>, out float2 z<>) { z = float2(x, y); }
  kernel void magnitude(float2 z<>, out float r<>) { r = length(z); }
  kernel void phase(float2 z<>, out float r<>) { r = atan2(z.y, z.x); }`;

/** The results that are complex for certain. A shape does not tell, since two real channels also end in 2. */
const knownComplex = new WeakSet<Stream>();

export const isKnownComplex = (x: Stream): boolean => knownComplex.has(x);

export function markComplex<Z extends Stream>(z: Z): Z {
  knownComplex.add(z);
  return z;
}

/** Checks that `z` is complex with at least `axes` more axes, and gives it in float32. */
export function asComplex(name: string, z: Stream, axes = 0): Floats {
  if (z.shape.length > axes && z.shape.at(-1) === 2) return asFloat32(name, "x", z);
  const wanted = `[${[...["height", "n"].slice(2 - axes), 2].join(", ")}]`;
  throw new ShapeError(
    `${name} takes complex numbers, as a shape that ends in ${wanted}, not ${formatShape(z.shape)}; complex(x) makes them`,
  );
}

function join({ real, imaginary }: { real: Stream; imaginary?: Stream }): Floats {
  const gpu = real.device;
  return gpu.scope(() => {
    const parts = [
      asFloat32("complex", "real", real),
      imaginary ? asFloat32("complex", "imaginary", imaginary) : gpu.zeros([]),
    ];
    const { shape } = parts[0].add(parts[1]);
    const joined = kernelsOf(gpu, PARTS).join(...parts.map((part) => part.broadcastTo(shape).flatten()));
    return markComplex(joined.reshape([...shape, 2]));
  });
}

/** Complex numbers from their parts, which broadcast. */
export function complex(real: Data, imaginary?: Data): Floats {
  checkArity("complex", arguments, 2);
  if (imaginary === undefined) return withStreams("complex", { real }, join);
  return withStreams("complex", { real, imaginary }, join, { real: "float32", imaginary: "float32" });
}

function part(name: "magnitude" | "phase", z: Stream): Floats {
  checkStreams(name, { z });
  const gpu = z.device;
  return gpu.scope(() =>
    kernelsOf(gpu, PARTS)
      [name](asComplex(name, z).reshape([z.size / 2, 2]))
      .reshape(z.shape.slice(0, -1)),
  );
}

/** The absolute value of each complex number. */
export function magnitude(z: Stream): Floats {
  checkArity("magnitude", arguments, 1);
  return part("magnitude", z);
}

/** The angle of each complex number, from −π to π. */
export function phase(z: Stream): Floats {
  checkArity("phase", arguments, 1);
  return part("phase", z);
}
