import type { Device, Stream } from "brooklet";
import { sort } from "brooklet/algorithms";
import { matmul } from "brooklet/linalg";
import { fft, findSignal } from "brooklet/signal";
import { kernelsOf } from "../shared/kernels.js";
import { noise } from "./noise.js";
import * as plain from "./plain.js";

export interface Workload {
  readonly size: string;
  readonly inputs: readonly (readonly [data: Float32Array, shape: number[]])[];
  /** Returns a stream that is still on the device, or numbers that have already been read back. */
  onDevice(gpu: Device, inputs: Stream[]): Stream | Promise<number[]>;
  inJavaScript(): ArrayLike<number>;
  /** The error allowed, as a fraction of the largest result. */
  readonly tolerance: number;
}

const SAXPY = "kernel void saxpy(float a, float x<>, float y<>, out float r<>) { r = a * x + y; }";
const counted = (n: number): string => n.toLocaleString("en-US");

/** Each job's data size is divided by `shrink`, a power of four. */
export const JOBS: Readonly<Record<string, (shrink: number) => Workload>> = {
  saxpy(shrink) {
    const n = 2 ** 22 / shrink;
    const [x, y] = [noise(n, 1), noise(n, 2)];
    return {
      size: counted(n),
      inputs: [
        [x, [n]],
        [y, [n]],
      ],
      onDevice: (gpu, inputs) => kernelsOf(gpu, SAXPY).saxpy(2.5, ...inputs),
      inJavaScript: () => plain.saxpy(2.5, x, y),
      tolerance: 1e-6,
    };
  },
  matmul(shrink) {
    const n = 512 / Math.sqrt(shrink);
    const [a, b] = [noise(n * n, 3), noise(n * n, 4)];
    return {
      size: `${n} × ${n}`,
      inputs: [
        [a, [n, n]],
        [b, [n, n]],
      ],
      onDevice: (_, [left, right]) => matmul(left, right),
      inJavaScript: () => plain.matmul(a, b, n),
      tolerance: 1e-5,
    };
  },
  fft(shrink) {
    const n = 2 ** 20 / shrink;
    const [z, transform] = [noise(2 * n, 5), plain.fftOf(n)];
    return {
      size: counted(n),
      inputs: [[z, [n, 2]]],
      onDevice: (_, [x]) => fft(x),
      inJavaScript: () => transform(z),
      tolerance: 1e-5,
    };
  },
  sort(shrink) {
    const n = 2 ** 20 / shrink;
    const x = noise(n, 6);
    return {
      size: counted(n),
      inputs: [[x, [n]]],
      onDevice: (_, [data]) => sort(data),
      inJavaScript: () => x.slice().sort(),
      tolerance: 0,
    };
  },
  "signal search"(shrink) {
    const [n, length, delay] = [2 ** 15 / shrink, 2 ** 12 / shrink, 2 ** 13 / shrink + 7];
    const [signal, pulse] = [noise(2 * n, 7), noise(length, 8).map(Math.sign)];
    const dopplers = Array.from({ length: 32 }, (_, i) => (i - 16) / (2 * length));
    for (let t = 0; t < length; t++) {
      signal[2 * (delay + t)] += pulse[t] * Math.cos(2 * Math.PI * dopplers[21] * t);
      signal[2 * (delay + t) + 1] += pulse[t] * Math.sin(2 * Math.PI * dopplers[21] * t);
    }
    return {
      size: `${counted(n)} × ${dopplers.length}`,
      inputs: [
        [signal, [n, 2]],
        [pulse, [length]],
      ],
      async onDevice(_, [received, sent]) {
        const [peak] = await findSignal(received, sent, { dopplers, count: 1, threshold: 0 });
        return [peak?.delay, peak?.doppler];
      },
      inJavaScript: () => plain.search(signal, pulse, dopplers),
      tolerance: 0,
    };
  },
};
