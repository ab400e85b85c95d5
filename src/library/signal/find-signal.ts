import { ArgumentError, formatShape, ShapeError, type Stream } from "brooklet";
import { topk } from "brooklet/algorithms";
import { asFloat32, checkArity, checkOptions, demand, demandPositive, demandWhole } from "../shared/checks.js";
import { type Data, withStreams } from "../shared/operands.js";
import { PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { readScalars, store, withState } from "../shared/state.js";
import { complex } from "./complex.js";
import { fft, ifft } from "./fft.js";
import source from "./search.br";
import { complexKernels, fastLength } from "./transform.js";

export interface SearchOptions extends ProgressOptions {
  /** The unit of the shifts. By default it is 1, so that they are in cycles a sample. */
  readonly sampleRate?: number;
  /** Tries Doppler shifts from minus this to plus this, in steps that lose under 1 dB. By default only 0 is tried. */
  readonly maxDoppler?: number;
  /** The exact shifts to try, in place of `maxDoppler`. */
  readonly dopplers?: ArrayLike<number>;
  /** The most peaks to give: 8 by default. */
  readonly count?: number;
  /** The least `snr` of a peak. By default it is the level that pure noise exceeds in one search in a thousand. */
  readonly threshold?: number;
}

export interface Peak {
  /** The sample at which the pulse starts. */
  readonly delay: number;
  readonly doppler: number;
  /** The echo's size, as a multiple of the pulse. */
  readonly amplitude: number;
  /** Its power over the mean of the whole search, in decibels. */
  readonly snr: number;
}

const NAME = "findSignal";
/** The most (shift, delay) cells that are searched in one batch, to bound memory. */
const BLOCK_CELLS = 2 ** 21;
const MAX_SHIFTS = 2 ** 20;
const SEARCHES_PER_FALSE_ALARM = 1000;

function samplesOf(what: string, x: Stream): Stream {
  const isComplex = x.shape.length === 2 && x.shape[1] === 2;
  if (x.size === 0 || (x.shape.length !== 1 && !isComplex))
    throw new ShapeError(
      `${NAME}: '${what}' must have the shape [n], or [n, 2] if complex, but has ${formatShape(x.shape)}`,
    );
  const floats = asFloat32(NAME, what, x);
  return isComplex ? floats : complex(floats);
}

function shiftsOf({ sampleRate = 1, maxDoppler, dopplers }: SearchOptions, pulseLength: number): number[] {
  demandPositive(NAME, "sampleRate", sampleRate);
  if (dopplers !== undefined) {
    const list = Array.from(dopplers ?? []);
    demand(maxDoppler === undefined, NAME, "maxDoppler", "left out where there are 'dopplers'", maxDoppler);
    demand(list.length > 0 && list.every(Number.isFinite), NAME, "dopplers", "one or more finite numbers", dopplers);
    return list.sort((a, b) => a - b);
  }
  const [most, step] = [maxDoppler ?? 0, sampleRate / (2 * pulseLength)];
  const limit = Math.min(sampleRate / 2, MAX_SHIFTS * step);
  demand(most >= 0 && most <= limit, NAME, "maxDoppler", `from 0 to ${limit}, in the unit of 'sampleRate'`, most);
  const steps = Math.ceil(most / step);
  return Array.from({ length: 2 * steps + 1 }, (_, i) => (i - steps) * step);
}

/** Looks for echoes of a pulse, with a matched filter at each delay and Doppler shift. The strongest come first. */
export async function findSignal(signal: Data, pulse: Data, options: SearchOptions = {}): Promise<Peak[]> {
  checkArity("findSignal", arguments, 3);
  return withStreams(NAME, { signal, pulse }, ({ signal, pulse }) => findPeaks(signal, pulse, options), {
    signal: "float32",
    pulse: "float32",
  });
}

async function findPeaks(signal: Stream, pulse: Stream, options: SearchOptions): Promise<Peak[]> {
  const numbers = { sampleRate: "number", maxDoppler: "number", count: "number", threshold: "number" } as const;
  const {
    sampleRate = 1,
    count = 8,
    threshold,
  } = checkOptions(NAME, options, { ...numbers, dopplers: "any", ...PROGRESS_KINDS });
  demandWhole(NAME, "count", count);
  demand(!Number.isNaN(threshold), NAME, "threshold", "a number of decibels", threshold);
  const report = progressReporter(NAME, options);
  const gpu = signal.device;
  const { shifted, match, power, peaks } = complexKernels(gpu, source);
  const make = (): Record<"received" | "sent", Stream> => ({
    received: samplesOf("signal", signal),
    sent: samplesOf("pulse", pulse),
  });
  return withState(gpu, make, async ({ received, sent }) => {
    const [[length], [pulseLength]] = [received.shape, sent.shape];
    if (pulseLength > length)
      throw new ShapeError(`${NAME}: the pulse of ${pulseLength} is longer than the signal of ${length}`);
    const shifts = shiftsOf(options, pulseLength);
    // Shifts further apart than an echo's main lobe go in separate bands,
    // so that they do not suppress each other's peaks.
    const bands = new Int32Array(shifts.length);
    for (let i = 1; i < shifts.length; i++)
      bands[i] = bands[i - 1] + Number(shifts[i] - shifts[i - 1] > (2 * sampleRate) / pulseLength);
    const [n, delays] = [fastLength(length), length - pulseLength + 1];
    const [signalSize, pulseSize] = await readScalars(gpu, () => [received, sent].map((x) => x.abs().max()));
    if (!Number.isFinite(signalSize + pulseSize))
      throw new ArgumentError(`${NAME}: the samples hold NaN or an infinity`);
    if (pulseSize === 0) throw new ArgumentError(`${NAME}: the pulse is all zeros`);
    // Both are scaled to a largest value of 1, so that no power overflows or underflows.
    const [energy] = await readScalars(gpu, () => {
      store(received, received.div(signalSize || 1));
      store(sent, sent.div(pulseSize));
      return [sent.square().sum()];
    });

    /**
     * Searches the shifts from `first` to `end`, and reads the strongest peaks and the total power. One more shift on
     * each side is computed, for the peak test.
     */
    function searchRows(first: number, end: number): Promise<ArrayLike<number>[]> {
      const from = Math.max(first - 1, 0);
      const steps = Int32Array.from(shifts.slice(from, end + 1), (shift) => Math.round((shift / sampleRate) * 2 ** 32));
      const bank = fft(shifted.over([steps.length, n])(sent, gpu.stream(steps, [steps.length, 1])));
      const map = power.over([steps.length, delays])(ifft(match(fft(received, { n }).expandDims(0), bank)));
      const cells = peaks
        .over([end - first, delays])(map, gpu.stream(bands.subarray(from, end + 1)), first - from)
        .flatten();
      const { values, indices } = topk(cells, Math.min(count, cells.size));
      return Promise.all([values, indices, map.slice(first - from, end - from).sum()].map((stream) => stream.read()));
    }

    const found: { power: number; cell: number }[] = [];
    let total = 0;
    for (let first = 0, rows = Math.max(2, Math.floor(BLOCK_CELLS / n)); first < shifts.length; first += rows) {
      const end = Math.min(first + rows, shifts.length);
      const [values, indices, sum] = await gpu.scope(() => searchRows(first, end));
      for (let i = 0; i < values.length; i++) found.push({ power: values[i], cell: first * delays + indices[i] });
      total += sum[0];
      report({ fraction: end / shifts.length, iterations: end });
    }
    const cells = shifts.length * delays;
    // With real inputs and no shift, noise has one degree of freedom and not two, so it needs a higher threshold.
    const tail = signal.shape.length === 1 && pulse.shape.length === 1 ? 2 : 1;
    const least = threshold ?? 10 * Math.log10(tail * Math.log(cells * SEARCHES_PER_FALSE_ALARM));
    // An echo counts in the mean, so its power is at most `cells` times that.
    if (threshold === undefined && least > 10 * Math.log10(cells))
      throw new ArgumentError(
        `${NAME}: ${cells} delays and shifts are too few to tell an echo from noise; give a 'threshold'`,
      );
    return found
      .sort((a, b) => b.power - a.power)
      .slice(0, count)
      .map(({ power, cell }) => ({
        delay: cell % delays,
        doppler: shifts[Math.floor(cell / delays)],
        amplitude: (Math.sqrt(power) * signalSize) / (energy * pulseSize),
        snr: 10 * Math.log10((power * cells) / total),
      }))
      .filter(({ snr, amplitude }) => amplitude > 0 && snr >= least);
  });
}
