import { nextTurn } from "#platform";
import { type ArrayOf, type DType, TYPED_ARRAYS } from "../../base/dtype.js";
import type { Shape } from "../../base/shape.js";
import { BackendError } from "../../errors.js";
import { functions } from "../../ir/core/semantics.js";
import { Accounting } from "../accounting.js";
import type { Backend, BackendInfo, Budget } from "../backend.js";
import { BufferPool } from "../buffer-pool.js";
import { bufferOf, type DeviceBuffer, type Launch, type LaunchResult } from "../launch.js";
import { LoopTable } from "../loop-table.js";
import { PROFILES, tuningOf } from "../profile.js";
import { standInFor } from "../stand-in.js";
import { Variants } from "../variants.js";
import { toScript } from "./program.js";
import { Reporter } from "./reporter.js";

interface CpuBuffer extends DeviceBuffer {
  readonly data: ArrayOf;
}

type CompiledKernel = (
  data: unknown[],
  shapes: Shape[],
  domain: Shape,
  count: number,
  firstLoop: number,
  bound: number,
  report: Reporter["report"] | undefined,
) => number;

function evaluate(source: string): CompiledKernel {
  try {
    return new Function("functions", source)(functions);
  } catch (error) {
    if (!(error instanceof EvalError)) throw error;
    const reason = "the CPU back end generates JavaScript, which this page's Content-Security-Policy forbids";
    throw new BackendError(`${reason}. Allow 'unsafe-eval', or use a WebGL back end`, { cause: error });
  }
}

/** Runs kernels as generated JavaScript over typed arrays. */
export class CpuBackend implements Backend<CpuBuffer> {
  readonly name = "cpu";
  readonly profile = PROFILES.software;
  readonly info: BackendInfo = {
    renderer: "JavaScript",
    software: true,
    profile: "software",
    tuning: tuningOf(this.profile),
    doubles: true,
    nativeIntegers: true,
    limits: { maxTextureSize: 0, maxDrawBuffers: 0, floatTextures: false, floatBlend: false },
    maxLength: 2 ** 30,
  };
  readonly shaderLimits = { samplers: Infinity, uniforms: Infinity };
  readonly scalarsPerTexture = Infinity;
  readonly accounting: Accounting;
  readonly loops: LoopTable;
  readonly #pool: BufferPool<CpuBuffer>;
  readonly #programs = new Variants(({ kernel }, specialisation) => {
    const { source, loops } = toScript(kernel, specialisation);
    this.accounting.stats.compiles++;
    return { run: evaluate(source), firstLoop: this.loops.register(loops) };
  });

  constructor({ maxBytes, maxIterations }: Budget) {
    evaluate("");
    this.accounting = new Accounting(maxBytes);
    this.loops = new LoopTable(maxIterations);
    this.#pool = new BufferPool(this.accounting, () => {});
  }

  corrected(): string[] {
    return [];
  }

  zeros(dtype: DType, length: number): CpuBuffer {
    const buffer = this.#take(dtype, length);
    buffer.data.fill(0);
    return buffer;
  }

  upload(dtype: DType, data: ArrayOf): CpuBuffer {
    const buffer = this.#take(dtype, data.length);
    buffer.data.set(data);
    return buffer;
  }

  run(launch: Launch<CpuBuffer>): LaunchResult<CpuBuffer> {
    const { kernel, operands, shape, count } = launch;
    const { run, firstLoop } = this.#programs.get(launch);
    const outputs: CpuBuffer[] = [];
    try {
      const data = kernel.slots.map(({ role, width }, slot) => {
        const operand = operands[slot];
        if (role !== "output") return operand.kind === "constant" ? operand.numbers : bufferOf(operand)?.data;
        outputs.push(this.#take(operand.dtype, count * width));
        return outputs[outputs.length - 1].data;
      });
      const shapes = operands.map((operand) => operand.shape);
      const reporter = kernel.reports && new Reporter(kernel.reports, shape);
      const status = run(data, shapes, shape, count, firstLoop, this.loops.maxIterations, reporter?.report);
      this.accounting.stats.draws++;
      reporter?.finish();
      const statuses = status === 0 ? [] : [{ buffer: this.upload("uint32", Uint32Array.of(status)), length: 1 }];
      return { outputs, statuses };
    } catch (error) {
      for (const output of outputs) this.release(output);
      throw error;
    }
  }

  async prepare(work: (standIn: Backend<CpuBuffer>) => void): Promise<void> {
    const nothing = { key: 0, bytes: 0, data: new Uint8Array() };
    const run = (launch: Launch<CpuBuffer>): LaunchResult<CpuBuffer> => {
      this.#programs.get(launch);
      return { outputs: launch.kernel.slots.filter(({ role }) => role === "output").map(() => nothing), statuses: [] };
    };
    work(
      Object.assign(
        standInFor(this, () => nothing, run),
        { overwrite() {} },
      ),
    );
  }

  canOverwrite(): boolean {
    return true;
  }

  overwrite(target: CpuBuffer, source: CpuBuffer, _: DType, start: number): void {
    target.data.set(source.data, start);
    this.accounting.stats.draws++;
  }

  read({ data }: CpuBuffer, into: ArrayOf): void {
    into.set(data);
  }

  release(buffer: CpuBuffer): void {
    this.#pool.give(buffer);
  }

  flush(): void {}

  finish(): Promise<void> {
    return nextTurn();
  }

  beforeRead(): Promise<void> {
    return nextTurn();
  }

  dispose(): void {
    this.#pool.drain();
  }

  #take(dtype: DType, length: number): CpuBuffer {
    const key = `${dtype} ${length}`;
    const bytes = length * TYPED_ARRAYS[dtype].BYTES_PER_ELEMENT;
    return this.#pool.take(key, bytes, () => {
      try {
        return { key, bytes, data: new TYPED_ARRAYS[dtype](length) };
      } catch {
        return undefined;
      }
    });
  }
}
