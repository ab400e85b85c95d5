import { agree, photo, randomImage, SIZES } from "../../support/oracle.ts";

export const KINDS = [
  [1, "uint8"],
  [3, "uint8"],
  [4, "float32"],
  [1, "float32"],
];
export const BYTES = KINDS.slice(0, 2);
export const GREY = [KINDS[0]];
export const BORDERS = [0, 1, 2, 4];

/**
 * Each kind of image is a shader of its own, and compiling them all takes minutes. So in a quick run a GPU gets every
 * operator on some kinds and options, while the CPU gets all.
 */
const isThinned = (gpu) => import.meta.env?.MODE === "test" && gpu.backend !== "cpu";

export const some = (gpu, list, count = 1) => (isThinned(gpu) ? list.slice(-count) : list);

/** The same in every run, for lists whose earlier items add nothing that depends on the device. */
export const few = (gpu, list, count = 1) => (gpu.backend === "cpu" ? list : list.slice(-count));

function ofOneKind(gpu, pictures, label) {
  const kindOf = ({ data, shape }) => `${data.constructor.name} ${shape[2]}`;
  const kinds = [...new Set(pictures.map(kindOf))];
  const chosen = kinds[[...label].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % kinds.length];
  return pictures.filter((picture) => !isThinned(gpu) || kindOf(picture) === chosen);
}

/** Noise of every size from 1 × 1 and a piece of a photograph, for each `[channels, dtype]`. */
export async function samples(kinds = KINDS, sizes = SIZES) {
  const pictures = kinds.flatMap(([channels, dtype]) =>
    sizes.map((size, seed) => randomImage(seed, size, channels, dtype)),
  );
  for (const [channels, dtype] of kinds) pictures.push(await photo({ channels, dtype, box: [250, 100, 61, 47] }));
  return pictures;
}

/** Large enough for the tuned kernels. */
export const large = (channels = 1, dtype = "uint8", width = 452) =>
  photo({ channels, dtype, box: [60, 40, width, channels > 1 ? 101 : 301] });

/** OpenCV.js wants objects where Brooklet takes arrays. */
export const size = (width, height = width) => ({ width, height });
export const point = (x, y) => ({ x, y });

/** Makes `check(pictures, name, args, tolerance)` for operators whose arguments are `(src, dst, ...args)`. Rows become Mats. */
export const checker = (gpu, ours) => async (pictures, name, args, tolerance) => {
  const native = (cv, own) => (arg) =>
    Array.isArray(arg?.[0])
      ? own(cv.matFromArray(arg.length, arg[0].length, /ode|late|Ex/.test(name) ? cv.CV_8U : cv.CV_64F, arg.flat()))
      : arg;
  for (const picture of ofOneKind(gpu, [await pictures].flat(), name + JSON.stringify(args)))
    await agree(
      gpu,
      picture,
      (src) => ours[name](src, ...args),
      (cv, src, dst, own) => cv[name](src, dst, ...args.map(native(cv, own))),
      { ...tolerance, label: `${name} ${JSON.stringify(args)}` },
    );
};
