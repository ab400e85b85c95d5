import type { Stream } from "brooklet";
import { demand } from "../../shared/checks.js";
import type { Defines } from "../../shared/kernels.js";
import { isNear } from "../border.js";
import { BORDER_REPLICATE } from "../constants.js";
import { checkPoint, type Depth, type Image, layoutOf, type Point } from "../image.js";
import { blank, imageKernels, LARGE, rowsOf, scalarOf, tiled } from "../kernels.js";
import frame from "./stencil.br";

type Pair = readonly [number, number];

export interface Stencil {
  /** Defines `filtered(WINDOW)`. */
  readonly source: string;
  readonly defines?: Defines;
  readonly size: Pair;
  readonly anchor: Pair;
  readonly border: number;
  /** By channel: the value of a constant border. */
  readonly outside?: readonly number[];
  readonly weights?: readonly number[];
  /** How a float result is stored. Without, the result has the image's type as it is. */
  readonly finish?: Finish;
}

export interface Finish {
  readonly depth: Depth;
  readonly scale?: number;
  readonly delta?: number;
  /** Fixed-point code rounds halves up, and not to even. */
  readonly isFixedPoint?: boolean;
}

export const FLOATS: Finish = { depth: { dtype: "float32", low: 0, high: 0 } };

/** Up to this many taps are unrolled, and so can be shared within a tile. */
export const MAX_SHARED_TAPS = 49;
/** No filter is wider or higher. */
const MAX_SIDE = 1023;

/** Checks a window's size too. An anchor of -1 is the centre. */
export function checkAnchor(name: string, anchor: Point, size: Pair): Pair {
  demand(Math.max(...size) <= MAX_SIDE, name, "ksize", `at most ${MAX_SIDE} a side`, size);
  const [x, y] = checkPoint(name, "anchor", anchor).map((place, axis) => (place === -1 ? size[axis] >> 1 : place));
  demand(x >= 0 && y >= 0 && x < size[0] && y < size[1], name, "anchor", "inside the kernel", anchor);
  return [x, y];
}

function finishing(finish?: Finish): string {
  if (!finish) return "(v)";
  const scaled = "(v) * finish.x + finish.y";
  if (finish.depth.dtype === "float32") return scaled;
  return finish.isFixedPoint ? `int(${scaled} + 0.5)` : `int(clamp(cvRound(${scaled}), finish.z, finish.w))`;
}

/** Runs a filter on each channel. */
export function applyStencil(src: Image, stencil: Stencil): Image {
  const { source, size, anchor, border, outside = [], weights = [0], finish } = stencil;
  const [gpu, layout] = [src.device, layoutOf(src)];
  const dtype = finish?.depth.dtype ?? src.dtype;
  const [[KW, KH], [AX, AY]] = [size, anchor];
  const fixed = { KW, KH, AX, AY, MOST_W: KW, MOST_H: KH, NEAR: isNear(layout, Math.max(KW, KH)) };
  const [MOST_W, MOST_H] = size.map((side) => (side <= 32 ? 32 : MAX_SIDE));
  const isLarge = src.size >= LARGE;
  return gpu.scope(() => {
    const rows = rowsOf(src).compute();
    const [height, length] = rows.shape;
    const edge = 4 * Math.ceil(((KW - 1) * layout.channels) / 4);
    const right = (length - edge) & ~3;
    const numbers = [finish?.scale ?? 1, finish?.delta ?? 0, finish?.depth.low ?? 0, finish?.depth.high ?? 0];
    const args = [
      rows,
      [...size, ...anchor],
      gpu.stream([...weights]),
      [0, 1, 2, 3].map((i) => outside[i] ?? 0),
      numbers,
      edge,
      right,
    ];
    const run = (PART: number, columns: number, edges: Stream = blank(src, [1, 1], dtype)): Stream => {
      const kernels = imageKernels(src, frame + source, {
        ...stencil.defines,
        ...(isLarge ? fixed : { MOST_W, MOST_H }),
        BORDER: border,
        PART,
        O: scalarOf(dtype),
        "FINISH(v)": finishing(finish),
      });
      const kernel = PART >= 2 && KW > 1 && KW * KH <= MAX_SHARED_TAPS ? tiled(kernels.stencil, src) : kernels.stencil;
      return kernel(...args, edges, blank(src, [height, columns], dtype));
    };
    if (KW === 1 || (border === BORDER_REPLICATE && layout.channels === 1)) return run(3, length).reshape(src.shape);
    if (!isLarge || right <= 2 * edge) return run(0, length).reshape(src.shape);
    return run(2, length, run(1, 2 * edge + 4)).reshape(src.shape);
  });
}

/** The two passes of a separable filter, along rows and then along columns. */
export const halvesOf = ({ size, anchor }: Pick<Stencil, "size" | "anchor">): Pick<Stencil, "size" | "anchor">[] => [
  { size: [size[0], 1], anchor: [anchor[0], 0] },
  { size: [1, size[1]], anchor: [0, anchor[1]] },
];
