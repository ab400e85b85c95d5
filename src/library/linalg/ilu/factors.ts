// Incomplete factors on a device, and how they are applied.

import { type Device, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import { asFloat32, checkArity } from "../../shared/checks.js";
import { CLIP } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import type { Preconditioner } from "../preconditioner.js";
import { addVectorProduct, type CompressedRows } from "../sparse-product.js";
import type { HostFactors } from "./elimination.js";
import type { HostMatrix } from "./host-matrix.js";
import type { Scaling } from "./scaling.js";

interface DeviceLevel {
  readonly down: CompressedRows;
  readonly up: CompressedRows;
  readonly sources: Stream;
  readonly factors: Stream;
}

function solveLevels([level, ...rest]: readonly DeviceLevel[], inverse: Stream, v: Stream): Stream {
  if (!level) return v.size > 0 ? inverse.mul(v).sum(1) : v;
  const { down, up, sources, factors } = level;
  const below = solveLevels(rest, inverse, addVectorProduct(v.device.zeros([down.starts.size - 1]), down, v));
  return addVectorProduct(v.take(sources, 0, CLIP).mul(factors), up, below);
}

/** Puts the factors of a scaled matrix on a device. */
export function uploadFactors(gpu: Device, scaling: Scaling, factors: HostFactors): Preconditioner {
  const owned: Stream[] = [];
  function own<S extends Stream>(stream: S): S {
    owned.push(stream);
    return stream;
  }
  const floats = (values: Float64Array): Stream<"float32"> => own(gpu.stream(new Float32Array(values)));
  function upload({ height, starts, columns, values }: HostMatrix): CompressedRows {
    let longest = 0;
    for (let row = 0; row < height; row++) longest = Math.max(longest, starts[row + 1] - starts[row]);
    return { starts: own(gpu.stream(starts)), columns: own(gpu.stream(columns)), values: floats(values), longest };
  }

  const side = Math.sqrt(factors.inverse.length);
  const { levels, inverse, rowSizes, before, after } = gpu.scope(() => ({
    levels: factors.levels.map((level) => ({
      down: upload(level.down),
      up: upload(level.up),
      sources: own(gpu.stream(level.sources)),
      factors: floats(level.factors),
    })),
    inverse: own(gpu.stream(factors.inverse, [side, side])),
    rowSizes: floats(scaling.rowSizes),
    before: scaling.before && floats(scaling.before),
    after: floats(scaling.after),
  }));
  const n = rowSizes.size;
  const solveScaled = (v: Stream): Stream =>
    solveLevels(levels, inverse, (before ? v.mul(before) : v).compute()).mul(after);
  return {
    shape: [n, n],
    nnz: levels.reduce((sum, { down, up }) => sum + down.values.size + up.values.size, inverse.size),
    isDefinite: factors.isDefinite,
    rowSizes,
    solveScaled,
    solve(given: Data): Stream<"float32"> {
      checkArity("solve", arguments, 1);
      return withStreams("solve", { factors: rowSizes, b: given }, ({ b }) => {
        if (!sameShape(b.shape, [n]))
          throw new ShapeError(`solve: 'b' has the shape ${formatShape(b.shape)}, but the factors need [${n}]`);
        return gpu.scope(() => solveScaled(asFloat32("solve", "b", b).div(rowSizes)) as Stream<"float32">);
      });
    },
    dispose: () => void owned.map((stream) => stream.dispose()),
  };
}
