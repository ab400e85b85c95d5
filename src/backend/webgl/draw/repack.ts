import type { DType } from "../../../base/dtype.js";
import { sizeOf } from "../../../base/shape.js";
import { STORED_AS } from "../../../ir/core/kernel.js";
import { cropKernel } from "../../../ir/kernels/copy.js";
import { interleaveKernel, STACK, unstackKernel, untileKernel } from "../../../ir/kernels/tiles.js";
import type { Backend } from "../../backend.js";
import { bufferOperand, constantOperand, type Launch, type LaunchOperand, shapeOperand } from "../../launch.js";
import type { Texture } from "../memory/textures.js";

/** How the fragments of a draw hold one output. */
export interface TiledOutput {
  readonly dtype: DType;
  /** The scalars in one texel. */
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
  { dtype, scalars, planes, grid, height, matrixRows, rows, used }: TiledOutput,
  made: Texture[],
): Texture {
  const type = STORED_AS[dtype];
  const run = (kernel: Launch["kernel"], shape: number[], count: number, inputs: LaunchOperand<Texture>[]): Texture => {
    const [output] = backend.run({ kernel, shape, count, operands: [...inputs, shapeOperand(dtype, shape)] }).outputs;
    made.push(output);
    return output;
  };
  const across = planes.length / height;
  const untiled = [grid[0], matrixRows, grid[2] * across];
  const texels = sizeOf(untiled);
  const sources = (shape: readonly number[]): LaunchOperand<Texture>[] =>
    planes.map((buffer) => bufferOperand(dtype, shape, buffer));
  let [padded] = planes;
  // Kernels can read a full stack in place, if its tiles are one row high.
  if (padded.depth === STACK && height === 1) padded = made.find(({ parts }) => parts === planes[0].parts) as Texture;
  else if (padded.depth) {
    const stack = bufferOperand(dtype, [STACK * sizeOf(grid)], padded);
    padded = run(unstackKernel(type, scalars, height, across), height > 1 ? untiled : [texels], texels, [stack]);
  } else if (height > 1) padded = run(untileKernel(type, scalars, height, across), untiled, texels, sources(grid));
  else if (across > 1) padded = run(interleaveKernel(type, scalars, across), [texels], texels, sources([sizeOf(grid)]));
  if (Math.ceil((rows * used) / scalars) === texels && (rows === 1 || rows * used === scalars * texels)) return padded;
  const start = constantOperand("int32", [0, 0]);
  return run(cropKernel(type, 2), [rows, used], rows * used, [
    start,
    bufferOperand(dtype, [rows, (scalars * texels) / rows], padded),
  ]);
}

/** A plain copy of the first `length` scalars of a full stack. */
export function unstacked(backend: Backend<Texture>, dtype: DType, buffer: Texture, length: number): Texture {
  const count = Math.ceil(length / 4);
  const shape = [count];
  const operands = [bufferOperand(dtype, shape, buffer), shapeOperand(dtype, shape)];
  return backend.run({ kernel: unstackKernel(STORED_AS[dtype], 4, 1, STACK), shape, count, operands }).outputs[0];
}
