import { type DType, STORED_AS, sizeOf } from "../../ir/kernel.js";
import { cropKernel, interleaveKernel, STACK, unstackKernel, untileKernel } from "../../ir/plumbing.js";
import type { Backend, Launch, Operand } from "../backend.js";
import type { Texture } from "./textures.js";

/** How the fragments of a draw hold one output. */
export interface Scattered {
  readonly dtype: DType;
  /** In one texel. */
  readonly scalars: number;
  /** Each fragment wrote one texel of each. */
  readonly planes: readonly Texture[];
  /** The fragments: by matrix, by band of `height` rows of its `matrixRows`, and along a row. */
  readonly grid: readonly number[];
  readonly height: number;
  readonly matrixRows: number;
  /** Once the planes are interleaved, each of `rows` rows starts with `used` scalars of the output. */
  readonly rows: number;
  readonly used: number;
}

/** Gathers an output into a dense buffer, leaving every texture that it makes in `made`. */
export function repack(
  backend: Backend<Texture>,
  { dtype, scalars, planes, grid, height, matrixRows, rows, used }: Scattered,
  made: Texture[],
): Texture {
  const type = STORED_AS[dtype];
  const run = (kernel: Launch["kernel"], shape: number[], count: number, inputs: Operand<Texture>[]): Texture => {
    const [output] = backend.run({ kernel, shape, count, operands: [...inputs, { dtype, shape }] }).outputs;
    made.push(output);
    return output;
  };
  const across = planes.length / height;
  const untiled = [grid[0], matrixRows, grid[2] * across];
  const texels = sizeOf(untiled);
  const sources = (shape: readonly number[]): Operand<Texture>[] => planes.map((buffer) => ({ dtype, shape, buffer }));
  let [padded] = planes;
  // A full stack of one row is in order as it is, and kernels can read it.
  if (padded.depth === STACK && height === 1) padded = made.find(({ parts }) => parts === planes[0].parts) as Texture;
  else if (padded.depth) {
    const stack = { dtype, shape: [STACK * sizeOf(grid)], buffer: padded };
    padded = run(unstackKernel(type, scalars, height, across), height > 1 ? untiled : [texels], texels, [stack]);
  } else if (height > 1) padded = run(untileKernel(type, scalars, height, across), untiled, texels, sources(grid));
  else if (across > 1) padded = run(interleaveKernel(type, scalars, across), [texels], texels, sources([sizeOf(grid)]));
  if (Math.ceil((rows * used) / scalars) === texels && (rows === 1 || rows * used === scalars * texels)) return padded;
  const start: Operand<Texture> = { dtype: "int32", shape: [], numbers: [0, 0] };
  return run(cropKernel(type, 2), [rows, used], rows * used, [
    start,
    { dtype, shape: [rows, (scalars * texels) / rows], buffer: padded },
  ]);
}

/** A plain copy of the first `length` scalars of a full stack. */
export function unstacked(backend: Backend<Texture>, dtype: DType, buffer: Texture, length: number): Texture {
  const count = Math.ceil(length / 4);
  const shape = [count];
  const operands = [
    { dtype, shape, buffer },
    { dtype, shape },
  ];
  return backend.run({ kernel: unstackKernel(STORED_AS[dtype], 4, 1, STACK), shape, count, operands }).outputs[0];
}
