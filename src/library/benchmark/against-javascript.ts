import { CheckError, type Device, Stream } from "brooklet";
import { checkArity, checkDevice, checkOptions } from "../shared/checks.js";
import { PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { JOBS, type Workload } from "./jobs.js";

export interface BenchmarkOptions extends ProgressOptions {
  /** Uses a sixty-fourth of the data, for a slow device. */
  readonly quick?: boolean;
}

/** Median milliseconds. */
export interface Timing {
  readonly name: string;
  readonly size: string;
  readonly javascriptMs: number;
  /** With the inputs on the device already, and the result left there. */
  readonly deviceMs: number;
  readonly withTransferMs: number;
}

const ROUNDS = 3;

function verify(name: string, { tolerance }: Workload, actual: ArrayLike<number>, expected: ArrayLike<number>): void {
  let largest = 0;
  for (let i = 0; i < expected.length; i++) largest = Math.max(largest, Math.abs(expected[i]));
  for (let i = 0; i < expected.length; i++)
    if (!(Math.abs(actual[i] - expected[i]) <= tolerance * largest))
      throw new CheckError(`${name} gave ${actual[i]} at ${i} on this device, and ${expected[i]} in JavaScript`);
}

async function time(gpu: Device, name: string, job: Workload, afterRound: () => void): Promise<Timing> {
  const upload = (): Stream[] => job.inputs.map(([data, shape]) => gpu.stream(data, shape));
  /** Reads the whole result, or only one number, which is enough to wait for the GPU. */
  async function run(inputs: Stream[], readsAll: boolean): Promise<ArrayLike<number>> {
    const result = await job.onDevice(gpu, inputs);
    if (!(result instanceof Stream)) return result;
    const values = gpu.scope(() => (readsAll ? result : result.flatten().slice(0, 1)).readSync());
    result.dispose();
    return values;
  }
  const resident = upload();
  const ways = {
    javascriptMs: job.inJavaScript,
    deviceMs: () => run(resident, false),
    async withTransferMs() {
      const inputs = upload();
      return run(inputs, true).finally(() => inputs.map((input) => input.dispose()));
    },
  };
  const times: number[][] = [[], [], []];
  try {
    for (let round = 0; round <= ROUNDS; round++) {
      const results: ArrayLike<number>[] = [];
      for (const [i, way] of Object.values(ways).entries()) {
        await gpu.finish();
        const start = performance.now();
        results.push(await way());
        // The first round includes compiling, so it is not timed.
        if (round > 0) times[i].push(performance.now() - start);
      }
      verify(name, job, results[2], results[0]);
      afterRound();
    }
  } finally {
    for (const input of resident) input.dispose();
  }
  const [javascriptMs, deviceMs, withTransferMs] = times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1]);
  return { name, size: job.size, javascriptMs, deviceMs, withTransferMs };
}

/** Times five jobs on a device and in plain JavaScript. Results that differ are a `CheckError`. */
export async function benchmark(gpu: Device, options: BenchmarkOptions = {}): Promise<Timing[]> {
  checkArity("benchmark", arguments, 2);
  checkDevice("benchmark", gpu);
  const { quick } = checkOptions("benchmark", options, { quick: "boolean", ...PROGRESS_KINDS });
  const report = progressReporter("benchmark", options);
  const jobs = Object.entries(JOBS);
  const timings: Timing[] = [];
  let iterations = 0;
  const afterRound = (): void => report({ fraction: ++iterations / (jobs.length * (ROUNDS + 1)), iterations });
  for (const [name, make] of jobs) timings.push(await time(gpu, name, make(quick ? 64 : 1), afterRound));
  return timings;
}
