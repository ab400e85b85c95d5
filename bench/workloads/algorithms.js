import * as algorithms from "brooklet/algorithms";
import { brooklet, javascript, tensorflow } from "../contenders.js";
import { noise, race, verify } from "../measure.js";

// A job has the `inputs` for `run`, and the same work as a `loop`.

function cumsumJob(n) {
  const x = noise(n, 5);
  const loop = () => {
    const sums = new Float32Array(n);
    for (let i = 0, sum = 0; i < n; i++) sums[i] = sum += x[i];
    return sums;
  };
  return { inputs: [x], run: algorithms.cumsum, loop };
}

function scatterAddJob(n) {
  const bins = n / 16;
  const [indices, values] = [Int32Array.from(noise(n, 6), (u) => u * bins), noise(n, 7)];
  const loop = () => {
    const sums = new Float64Array(bins);
    for (let i = 0; i < n; i++) sums[indices[i]] += values[i];
    return sums;
  };
  return { inputs: [new Float32Array(bins), indices, values], run: algorithms.scatterAdd, loop };
}

function sortJob(n) {
  const x = noise(n, 8);
  return { inputs: [x], run: algorithms.sort, loop: () => x.slice().sort(), tolerance: 0 };
}

function ours(gpu, { inputs, run }) {
  const streams = inputs.map((input) => gpu.stream(input));
  return brooklet(() => run(...streams), streams);
}

export function cumsum({ gpu, peers }) {
  const job = cumsumJob(2 ** 20);
  const contenders = [ours(gpu, job)];
  if (peers) {
    const x = peers.tf.tensor(job.inputs[0]);
    contenders.push(
      tensorflow(peers.tf, () => peers.tf.cumsum(x), [x], 1e-5),
      javascript(job.loop),
    );
  }
  return race(contenders, { expected: job.loop(), rounds: 15 });
}

export function scatterAdd({ gpu, peers }) {
  const job = scatterAddJob(2 ** 16);
  const contenders = [ours(gpu, job)];
  if (peers) {
    const { tf } = peers;
    const [target, indices, values] = job.inputs;
    const tensors = [tf.tensor(indices, [indices.length, 1]), tf.tensor(values)];
    contenders.push(
      tensorflow(tf, () => tf.scatterND(...tensors, [target.length]), tensors, 1e-5),
      javascript(job.loop),
    );
  }
  return race(contenders, { expected: job.loop(), rounds: 7 });
}

export function histogram({ gpu }) {
  const [x, bins] = [noise(2 ** 22, 9), 256];
  const loop = () => {
    const counts = new Int32Array(bins);
    for (const number of x) counts[Math.min(Math.floor(number * bins), bins - 1)]++;
    return counts;
  };
  const job = { inputs: [x], run: (stream) => algorithms.histogram(stream, bins, { range: [0, 1] }).counts };
  return race([ours(gpu, job), javascript(loop)], { expected: loop(), tolerance: 0, rounds: 7 });
}

export function sortDoubles({ gpu }) {
  const x = Float64Array.from(noise(2 ** 20, 8), (u) => u / 3);
  const loop = () => x.slice().sort();
  const peer = { ...javascript(loop), name: "`Float64Array.sort`" };
  return race([ours(gpu, { inputs: [x], run: algorithms.sort }), peer], { expected: loop(), tolerance: 0, rounds: 5 });
}

export function sort({ gpu }) {
  const job = sortJob(2 ** 20);
  const peer = { ...javascript(job.loop), name: "`Float32Array.sort`" };
  return race([ours(gpu, job), peer], { expected: job.loop(), tolerance: 0, rounds: 9 });
}

/** One call on ten times the data, beside ten calls on the usual size, both without the transfer. */
const scaled =
  (makeJob, n) =>
  ({ gpu }) => {
    const contenders = [1, 10].map((calls) => {
      const job = makeJob((10 / calls) * n);
      const { start, ends, dispose } = ours(gpu, job);
      verify("Brooklet", ends.sync(start()), job.loop(), job.tolerance ?? 1e-6);
      const repeat = () => {
        for (let i = 1; i < calls; i++) ends.resident(start());
        return start();
      };
      return {
        name: calls === 1 ? "Brooklet" : "ten calls on a tenth",
        start: repeat,
        ends: { resident: ends.resident },
        dispose,
      };
    });
    return race(contenders, { rounds: 3 });
  };

export const largeCumsum = scaled(cumsumJob, 2 ** 20);
export const largeScatterAdd = scaled(scatterAddJob, 2 ** 16);
export const largeSort = scaled(sortJob, 2 ** 20);
