import { BORDER_CONSTANT, filter2D } from "brooklet/cv";
import { brooklet, tensorflow } from "../contenders.js";
import { noise, race } from "../measure.js";

const N = 1024;

export function convolution({ gpu, peers }) {
  const [image, weights] = [noise(N * N, 1), noise(25, 2)];
  const expected = new Float64Array(N * N);
  for (let y = 0; y < N; y++)
    for (let x = 0; x < N; x++)
      for (let k = 0; k < 25; k++) {
        const [u, v] = [x + (k % 5) - 2, y + Math.floor(k / 5) - 2];
        if (u >= 0 && u < N && v >= 0 && v < N) expected[y * N + x] += weights[k] * image[v * N + u];
      }
  const src = gpu.stream(image, [N, N]);
  const rows = Array.from({ length: 5 }, (_, y) => [...weights.subarray(5 * y, 5 * y + 5)]);
  const contenders = [brooklet(() => filter2D(src, -1, rows, [-1, -1], 0, BORDER_CONSTANT), [src])];
  for (const usesColumns of peers ? [false, true] : []) {
    const { tf } = peers;
    const tensors = [tf.tensor(image, [1, N, N, 1]), tf.tensor(weights, [5, 5, 1, 1])];
    const run = () => {
      tf.env().set("WEBGL_CONV_IM2COL", usesColumns);
      return tf.conv2d(...tensors, 1, "same");
    };
    contenders.push(tensorflow(tf, run, tensors));
  }
  return race(contenders, { expected, rounds: 11 });
}
