import {
  type BackendName,
  createDevice,
  type Device,
  type Kernel,
  type KernelArgument,
  type Shape,
  Stream,
} from "brooklet";
import type { SampleDepth } from "../../platform/files/pixels.js";
import { checkTargets } from "../../platform/files/write.js";
import { includeFrom, readSource } from "../source.js";
import { type TlsFlags, tlsOf } from "../tls.js";
import { splitPart } from "./array-files.js";
import { bind, chooseKernel } from "./bindings.js";
import { type Data, isOutput, type PlainParameter, type Sound } from "./data.js";
import { outputDepth } from "./depth.js";
import { argumentsOf, type Input, loadInput } from "./inputs.js";
import { checkFormat, saveOutputs, showResult } from "./outputs.js";
import { outputShape, parseShape } from "./shape.js";

export interface RunOptions extends TlsFlags {
  readonly kernel?: string;
  readonly backend?: BackendName;
  readonly shape?: string;
  readonly depth?: string;
  readonly rate?: string;
  readonly include?: readonly string[];
  readonly pool?: boolean;
  readonly redis?: string;
}

/** A float16 input is held in a Float32Array, which `gpu.stream` would upload as float32, so it is written instead. */
function upload(gpu: Device, { values, shape, parameter }: Input): Stream {
  if (parameter.dtype !== "float16") return gpu.stream(values, shape);
  const stream = gpu.zeros(shape, parameter.dtype);
  stream.write(values);
  return stream;
}

/** Calls the kernel, and reads back each of its outputs. */
function compute(gpu: Device, kernel: Kernel, inputs: readonly Input[], shape: Shape): Map<PlainParameter, Data> {
  const parameters = kernel.parameters as readonly PlainParameter[];
  const args = argumentsOf(parameters, inputs, (input) => upload(gpu, input));
  const result: Stream | readonly Stream[] = kernel.over(shape)(...(args as KernelArgument[]));
  const streams = result instanceof Stream ? [result] : (result as readonly Stream[]);
  const outputs = parameters.filter(isOutput);
  return new Map(
    outputs.map((parameter, i) => [parameter, { values: streams[i].readSync(), shape: streams[i].shape }]),
  );
}

/** How a WAV output is written: as the first WAV input was, but for the rate if one is given. */
function soundOf(inputs: readonly Input[], rate?: string): Sound | undefined {
  const model = inputs.find(({ sound }) => sound)?.sound;
  if (rate === undefined) return model;
  if (!/^[1-9]\d*$/.test(rate)) throw new Error(`--rate takes the frames in a second, such as 44100, not '${rate}'`);
  return { ...model, rate: Number(rate) };
}

export async function run(file: string, words: readonly string[], options: RunOptions): Promise<void> {
  const givenShape = options.shape === undefined ? undefined : parseShape(options.shape);
  const tls = tlsOf(options);
  if (tls && options.redis === undefined) throw new Error("the --tls options need --redis");
  const source = await readSource(file);
  const isDistributed = options.pool || options.redis !== undefined;
  const gpu = await createDevice({ backend: isDistributed ? "cpu" : options.backend });
  const sources = [file];
  const include = includeFrom(options.include, (found) => sources.push(found));
  const kernel = chooseKernel(gpu.compile(source, { file, include }), file, options.kernel);
  const bindings = bind(kernel, words);

  const inputs: Input[] = [];
  for (const binding of bindings)
    if (!isOutput(binding.parameter)) inputs.push(await loadInput(binding, gpu.info.maxBytes));
  const shape = kernel.isReduce ? (givenShape ?? []) : outputShape(inputs, givenShape);
  const outputs = bindings.filter(({ parameter }) => isOutput(parameter));
  const sound = soundOf(inputs, options.rate);
  for (const output of outputs) await checkFormat(output, shape, sound);
  await checkTargets(
    outputs.map(({ text }) => text),
    [...sources, ...inputs.filter(({ isFile }) => isFile).map(({ text }) => splitPart(text).path)],
  );

  const start = performance.now();
  const [results, places] = isDistributed
    ? await (await import("./distributed.js")).runDistributed(
        { source, options: { file, include }, kernel, inputs, shape },
        options.redis === undefined ? undefined : { redis: options.redis, tls },
      )
    : [compute(gpu, kernel, inputs, shape), [`back end: ${gpu.backend}`, `renderer: ${gpu.info.renderer}`]];
  const time = performance.now() - start;
  gpu.dispose();

  const written = await saveOutputs(
    outputs.map((binding) => {
      const output = { ...binding, ...(results.get(binding.parameter) as Data), sound };
      return { ...output, depth: options.depth ? (Number(options.depth) as SampleDepth) : outputDepth(output, inputs) };
    }),
  );
  // A reduction is printed, unless it was made in blocks (--shape) and written to a file: that could be too long.
  const printed = kernel.isReduce && (!givenShape || outputs.length === 0) ? [...results] : [];
  const report = [
    ...places,
    `time: ${time.toFixed(1)} ms to compile the kernel, upload, run and read back`,
    ...written,
    ...printed.map(([parameter, data]) => showResult(data, parameter)),
  ];
  process.stdout.write(`${report.join("\n")}\n`);
}
