import { brooklet, javascript, tensorflow } from "../contenders.js";
import { noise, race } from "../measure.js";

export const TOTAL = "reduce void total(float x<>, reduce float r<>) { r += x; }";

export function sumOf(x) {
  let sum = 0;
  for (let i = 0; i < x.length; i++) sum += x[i];
  return [sum];
}

/** Adds blocks of `across` × `down` texels a pass, in any order, over data that is padded with zeros. */
export function handWrittenSum(raw, x, across, down) {
  const side = 2 ** Math.ceil(Math.log2(x.length / 4) / 2);
  const levels = [raw.texture(side, side, x)];
  const passes = [];
  while (levels.at(-1).width * levels.at(-1).height > 1) {
    const { width, height } = levels.at(-1);
    const [w, h] = [Math.min(across, width), Math.min(width === 1 ? across * down : down, height)];
    const fetches = Array.from(
      { length: w * h },
      (_, i) => `texelFetch(t0, q + ivec2(${i % w}, ${Math.floor(i / w)}), 0)`,
    );
    passes.push(raw.shader(`ivec2 q = p * ivec2(${w}, ${h}); result = ${fetches.join(" + ")};`));
    levels.push(raw.texture(width / w, height / h));
  }
  return raw.contender(() => passes.map((pass, i) => pass(levels[i + 1], levels[i])).at(-1), levels, sumOf);
}

export const sum =
  (n) =>
  ({ gpu, raw, peers }) => {
    const x = noise(n, 3);
    const stream = gpu.stream(x);
    const { total } = gpu.compile(TOTAL);
    const blocks = [
      [8, 8],
      [32, 1],
      [64, 1],
      [128, 1],
    ];
    const contenders = [
      brooklet(() => total(stream), [stream]),
      ...blocks.map((block) => handWrittenSum(raw, x, ...block)),
    ];
    if (peers) {
      const { tf } = peers;
      // Padded with zeros: at a prime length it makes one long loop, which llvmpipe cuts short.
      const padded = new Float32Array(2 ** 22);
      padded.set(x);
      for (const shape of [[2 ** 22], [2048, 2048]]) {
        const tensor = tf.tensor(padded, shape);
        contenders.push(tensorflow(tf, () => tf.sum(tensor), [tensor], 1e-5));
      }
      contenders.push(javascript(() => sumOf(x)));
    }
    return race(contenders, { expected: sumOf(x), rounds: 41 });
  };
