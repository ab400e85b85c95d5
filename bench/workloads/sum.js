import { handWrittenSum, TOTAL } from "brooklet/benchmark";
import { brooklet, javascript, tensorflow } from "../contenders.js";
import { noise, race } from "../measure.js";

export { TOTAL };

export function sumOf(x) {
  let sum = 0;
  for (let i = 0; i < x.length; i++) sum += x[i];
  return [sum];
}

function byHand(raw, x, block) {
  const { start, textures, unpack } = handWrittenSum(raw, x, ...block);
  return raw.contender(start, textures, unpack);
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
    const contenders = [brooklet(() => total(stream), [stream]), ...blocks.map((block) => byHand(raw, x, block))];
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
