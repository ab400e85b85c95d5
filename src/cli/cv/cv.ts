import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type BackendName, createDevice, type Device } from "brooklet";
import { CV_32S, convertTo, IMREAD_ANYDEPTH, IMREAD_COLOR, imread, imwrite } from "brooklet/cv";
import { attempt } from "../../platform/files/failure.js";
import { formatOf, isImage } from "../../platform/files/images.js";
import { checkTargets } from "../../platform/files/write.js";
import { startBar } from "../bar.js";
import { parseStep, runSteps, type Step } from "./steps.js";

interface Options {
  readonly input: readonly string[];
  readonly output?: string;
  readonly json?: boolean;
  readonly backend?: BackendName;
}

async function processFile(
  gpu: Device,
  steps: readonly Step[],
  file: string,
  target?: string,
): Promise<Record<string, unknown>> {
  using input = await imread(gpu, file, IMREAD_COLOR | IMREAD_ANYDEPTH);
  const { image, measures } = await attempt(file, () => gpu.scope(() => runSteps(steps, input)));
  using result = image;
  if (!target) return measures;
  // imwrite saturates floats to bytes, which would wipe out what came from a deeper image. Integers it checks.
  const isAtRisk = input.dtype !== "uint8" && result.dtype === "float32" && formatOf(target).depth < 32;
  using rounded = isAtRisk ? convertTo(result, CV_32S) : undefined;
  await imwrite(target, rounded ?? result);
  return measures;
}

export async function cv(words: readonly string[], { input, output, json, backend }: Options): Promise<void> {
  const steps = words.map(parseStep);
  const targets =
    output === undefined ? [] : input.map((file) => join(output, basename(file) + (isImage(file) ? "" : ".png")));
  if (output !== undefined) await attempt(`cannot make ${output}`, () => mkdirSync(output, { recursive: true }));
  await checkTargets(targets, input);
  using gpu = await createDevice({ backend });
  const bar = startBar(input.length);
  /** Stops the progress bar before printing, so that the two do not share a line. */
  const say = (print: (line: string) => void, line: string): void => {
    bar.stop();
    print(line);
  };
  try {
    for (const [i, file] of input.entries()) {
      try {
        const measures = await processFile(gpu, steps, file, targets[i]);
        const figures = Object.entries(measures).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
        if (json || figures.length > 0)
          say(console.log, json ? JSON.stringify({ file, ...measures }) : `${file}: ${figures.join(" ")}`);
      } catch (error) {
        process.exitCode = 1;
        say(console.error, `error: ${(error as Error).message}`);
        if (json) console.log(JSON.stringify({ file, error: (error as Error).message }));
      }
      bar.stop();
      bar.start(input.length, i + 1, { label: "" });
    }
  } finally {
    bar.stop();
  }
}
