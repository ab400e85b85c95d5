import { Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import { checkPoints, type Pair, type Points } from "../features/points.js";
import { checkImage, type Image } from "../image.js";
import { imageKernels, pixelsOf, scalarOf } from "../kernels.js";
import { contourArea } from "../shapes/polygons.js";

/**
 * The sums of x^p y^q × pixel over each 32 × 32 block, from its corner.
 * For bytes they just fit an int, and so are exact.
 */
const SOURCE = `
  kernel void blocks(S src[][], out V q0<>, out V q1<>, out V q23<>) {
    int2 corner = 32 * instance().xy, size = shapeof(src).xy - corner;
    for (int y = 0; y < 32 && y < size.y; y++) {
      V row;
      for (int x = 0; x < 32; x++) row += (x < size.x ? src[corner.y + y][corner.x + x] : 0) * V(1, x, x * x, x * x * x);
      q0 += row;
      q1 += y * row;
      q23 += y * y * V(row.xy, y * row.x, 0);
    }
  }`;

type Orders = "00" | "10" | "01" | Higher;
type Higher = "20" | "11" | "02" | "30" | "21" | "12" | "03";
/** OpenCV's spatial (`m`), central (`mu`) and normalised central (`nu`) moments. */
export type Moments = Record<`m${Orders}` | `mu${Higher}` | `nu${Higher}`, number>;

const ORDERS = ["00", "10", "01", "20", "11", "02", "30", "21", "12", "03"].map(
  (name) => [name, +name[0], +name[1]] as const,
);
const BINOMIALS = [[1], [1, 1], [1, 2, 1], [1, 3, 3, 1]];

/** The moment of order (p, q) after `dx` is added to every x and `dy` to every y, by the binomial theorem. */
function translatedMoment(
  moment: (p: number, q: number) => number,
  p: number,
  q: number,
  dx: number,
  dy: number,
): number {
  let sum = 0;
  for (let i = 0; i <= p; i++)
    for (let j = 0; j <= q; j++)
      sum += BINOMIALS[p][i] * BINOMIALS[q][j] * dx ** (p - i) * dy ** (q - j) * moment(i, j);
  return sum;
}

/** Wider integers are cut into bytes, from the lowest, so that their sums are exact too. The highest has the sign. */
function partsOf(image: Image): Image[] {
  const count = { uint16: 2, int16: 2, int32: 4 }[image.dtype as string];
  if (!count) return [image];
  const parts = Array.from({ length: count }, (_, k) => image.astype("int32").rightShift(8 * k));
  return parts.map((part, k) => (k < count - 1 ? part.and(255) : part));
}

/** The sum of x^p y^q times the pixel, for any p and q. */
type Totals = (p: number, q: number) => number;

function imageTotals(src: Image, binaryImage: boolean): Totals {
  const { width, height } = checkImage("moments", "src", src, { channels: [1] });
  const [rows, columns] = [height, width].map((size) => Math.ceil(size / 32));
  const sums = src.device.scope(() => {
    const parts = partsOf(pixelsOf(binaryImage ? src.ne(0) : src));
    const { blocks } = imageKernels(parts[0], SOURCE, { V: `${scalarOf(parts[0].dtype)}4` });
    return parts.map((part) =>
      blocks
        .over([rows, columns])(part)
        .map((stream) => stream.readSync()),
    );
  });
  return (p, q) => {
    let sum = 0;
    for (let block = 0; block < rows * columns; block++) {
      const own = (i: number, j: number): number => {
        let moment = 0;
        for (let k = sums.length - 1; k >= 0; k--)
          moment = 256 * moment + sums[k][Math.min(j, 2)][4 * block + (j === 3 ? 2 : i)];
        return moment;
      };
      sum += translatedMoment(own, p, q, 32 * (block % columns), 32 * Math.floor(block / columns));
    }
    return sum;
  };
}

/** The integrals over a polygon, as a sum over the triangles that each side makes with the origin. */
function polygonTotals(points: Pair[]): Totals {
  const orientation = Math.sign(contourArea(points, true));
  return (p, q) => {
    const sum = points.reduce((total, [x, y], side) => {
      const [fromX, fromY] = points.at(side - 1) as Pair;
      let terms = 0;
      for (let i = 0; i <= p; i++)
        for (let j = 0; j <= q; j++) {
          const ways = BINOMIALS[i + j][j] * BINOMIALS[p + q - i - j][q - j];
          terms += ways * x ** i * y ** j * fromX ** (p - i) * fromY ** (q - j);
        }
      return total + (fromX * y - x * fromY) * terms;
    }, 0);
    return orientation && (orientation * sum) / ((p + q + 2) * (p + q + 1) * BINOMIALS[p + q][p]);
  };
}

/** All of OpenCV's moments, from totals whose x and y are measured from `origin`. */
function momentsOf(total: Totals, [x, y]: Pair = [0, 0]): Moments {
  const sums = Object.fromEntries(ORDERS.map(([name, p, q]) => [name, total(p, q)]));
  const moved = (p: number, q: number, dx: number, dy: number): number =>
    translatedMoment((i, j) => sums[`${i}${j}`], p, q, dx, dy);
  const result: Record<string, number> = {};
  for (const [name, p, q] of ORDERS) result[`m${name}`] = x || y ? moved(p, q, x, y) : sums[name];
  const inverse = Math.abs(result.m00) > Number.EPSILON ? 1 / result.m00 : 0;
  for (const [name, p, q] of ORDERS.slice(3)) {
    const central = moved(p, q, -sums["10"] * inverse, -sums["01"] * inverse);
    result[`mu${name}`] = central;
    result[`nu${name}`] = central * inverse ** 2 * Math.sqrt(Math.abs(inverse)) ** (p + q - 2);
  }
  return result as Moments;
}

/**
 * The moments up to the third order, of an image or of the inside of a contour. A stream is a contour only if it is
 * `[count, 1, 2]`. With `binaryImage`, any pixel but 0 counts as 1. For a stream it waits for the GPU.
 */
export function moments(src: Image | Points, binaryImage = false): Moments {
  checkArity("moments", arguments, 2);
  if (src instanceof Stream && `${src.shape.slice(1)}` !== "1,2") return momentsOf(imageTotals(src, binaryImage));
  const points = checkPoints("moments", "src", src);
  // Measured from its first point, a small contour far from the origin keeps its digits.
  const [left, top] = points[0] ?? [0, 0];
  return momentsOf(polygonTotals(points.map(([x, y]) => [x - left, y - top])), [left, top]);
}
