import { formatShape, ShapeError, type Stream } from "brooklet";
import { complex, fft2, ifft2 } from "brooklet/signal";
import { checkArity, demand } from "../../shared/checks.js";
import { kernelsOf } from "../../shared/kernels.js";
import type { Data } from "../../shared/operands.js";
import { checkChoice, MATCH_METHODS } from "../choices.js";
import { TM_CCOEFF, TM_CCOEFF_NORMED, TM_CCORR, TM_SQDIFF_NORMED } from "../constants.js";
import { checkImage, checkSameDepth, type Image, withImages } from "../image.js";
import { split } from "../pixels/channels.js";
import source from "./match.br";

const NAME = "matchTemplate";
/** A larger template is correlated by Fourier transform. */
const [MAX_DIRECT_AREA, MAX_DIRECT_SIDE] = [200, 32];

function correlateByFft(plane: Stream, centred: Stream, shape: number[]): Stream {
  const sizes = plane.shape.map((size) =>
    Math.min(...[1, 3, 5].map((odd) => odd * 2 ** Math.max(Math.ceil(Math.log2(size / odd)), 0))),
  );
  const spectrum = (x: Stream): Stream => fft2(complex(x.pad(sizes.map((size, axis) => [0, size - x.shape[axis]]))));
  // A transform would carry one NaN or infinity to every result. `compare` puts it back in the windows that hold it.
  const finite = plane.isfinite().where(plane, 0);
  const product = kernelsOf(plane.device, source).match(spectrum(finite.sub(finite.mean())), spectrum(centred));
  return ifft2(product)
    .slice(null, [...shape, 1])
    .reshape(shape)
    .compute();
}

/**
 * One channel's terms: the method's sum, and the sums of squares of the window and the template, which normalise it.
 */
function compare(plane: Stream, pattern: Stream, kind: number): Stream[] {
  const { rowSpread, windowSpread, slide } = kernelsOf(plane.device, source);
  const [[height, width], area] = [pattern.shape, pattern.size];
  const shape = [plane.shape[0] - height + 1, plane.shape[1] - width + 1];
  const [mean, spread] = windowSpread.over(shape)(rowSpread.over([plane.shape[0], shape[1]])(plane, width), [
    width,
    height,
  ]);
  // The mean is taken relative to the first pixel, so that it is exact for a flat template.
  const first = pattern.take(0);
  const level = pattern.sub(first).mean().add(first).compute();
  const centred = pattern.sub(level).compute();
  const own = centred.square().sum();
  const isSmall = area <= MAX_DIRECT_AREA && Math.max(width, height) <= MAX_DIRECT_SIDE;
  const shared = isSmall
    ? slide(plane, centred, mean)
    : mean.isfinite().where(correlateByFft(plane, centred, shape), Number.NaN);
  if (kind === TM_CCOEFF) return [shared, spread, own];
  const sum =
    kind === TM_CCORR
      ? shared.add(mean.mul(level).mul(area))
      : spread.add(own).sub(shared.mul(2)).maximum(0).add(mean.sub(level).square().mul(area));
  return [sum, spread.add(mean.square().mul(area)), own.add(level.square().mul(area))];
}

function scores(image: Image, templ: Image, method: number): Image<"float32"> {
  const { channels, width, height } = checkImage(NAME, "image", image);
  const small = checkImage(NAME, "templ", templ, { channels: [channels] });
  checkChoice(NAME, "method", method, MATCH_METHODS);
  checkSameDepth(NAME, image, templ);
  if (small.width > width || small.height > height)
    throw new ShapeError(
      `${NAME}: 'templ' is ${formatShape(templ.shape)}, which does not fit in ${formatShape(image.shape)}`,
    );
  const gpu = image.device;
  // Each TM_…_NORMED constant is its plain method's plus one.
  const kind = method - (method % 2);
  return gpu.scope(() => {
    const [planes, patterns] = [image, templ].map((x) => split(x).map((plane) => plane.astype("float32")));
    const [sum, window, own] = planes
      .map((plane, i) => gpu.scope(() => compare(plane.compute(), patterns[i].compute(), kind)))
      .reduce((totals, parts) => totals.map((total, i) => total.add(parts[i]).compute()));
    if (method === kind) return sum.compute();
    const normed = kernelsOf(gpu, source).ratio(
      sum,
      window.sqrt().mul(own.sqrt()),
      Number(method === TM_SQDIFF_NORMED),
    );
    return (method === TM_CCOEFF_NORMED ? own.eq(0).where(1, normed) : normed).compute();
  }) as Image<"float32">;
}

/** How well the template matches at each place where it fits, by one of the six TM_ methods. */
export function matchTemplate(image: Data, templ: Data, method: number, mask?: null): Image<"float32"> {
  checkArity("matchTemplate", arguments, 4);
  demand(!mask, NAME, "mask", "left out, since it is not supported", mask);
  return withImages(NAME, { image, templ }, ({ image, templ }) => scores(image, templ, method));
}
