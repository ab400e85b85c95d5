// Runs kernels as WebAssembly, on buffers in the heap.

import { STATUS } from "../../../emit/status.js";
import type { Accounting } from "../../accounting.js";
import type { Launch } from "../../launch.js";
import type { LoopTable } from "../../loop-table.js";
import { Variants } from "../../variants.js";
import { toWasm, variantOf } from "../compile/plan.js";
import type { Run, WasmProgram } from "../compile/program.js";
import type { Buffers, CpuBuffer } from "../memory/buffers.js";
import { type Heap, roundUp } from "../memory/heap.js";
import { type Job, UnfinishedJob } from "../threads/share.js";
import { Workers } from "../threads/workers.js";
import { type Pace, runInChunks } from "./chunks.js";

/** A module whose one function gives `i8x16.splat(0)`. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
];
const MIN_WORKSPACE = 2 ** 16;
/** Each thread writes to its scratch memory all the time, and some CPUs fetch 128 bytes together. */
const APART = 256;

/** Whether the engine has WebAssembly with SIMD, and the page may compile it. */
export function canRunWasm(): boolean {
  try {
    return !!new WebAssembly.Module(Uint8Array.from(SIMD_PROBE));
  } catch {
    return false;
  }
}

interface Compiled extends Pace {
  readonly program: WasmProgram;
  /** Missing if the engine will not compile so much at once. */
  readonly module?: WebAssembly.Module;
  readonly firstLoop: number;
}

function compile(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module | undefined {
  try {
    return new WebAssembly.Module(bytes);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Ends the workers of a device that was dropped without `dispose()`. */
const dropped = new FinalizationRegistry<Workers>((workers) => workers.end());

export class WasmRunner {
  readonly programs = new Variants((launch, specialisation): Compiled => {
    const program = toWasm(launch, specialisation, this.heap.isShared);
    this.accounting.stats.compiles++;
    return { program, module: compile(program.bytes), firstLoop: this.loops.register(program.loops), msPerGrain: 0 };
  }, variantOf);
  /** The block that holds a launch's frame and scratch memory. */
  #workspace = { address: 0, bytes: 0 };
  /** Each module's export, on the heap's present memory. */
  #instances = new WeakMap<WebAssembly.Module, Run>();
  #workers?: Workers;

  constructor(
    readonly accounting: Accounting,
    readonly loops: LoopTable,
    readonly buffers: Buffers,
    readonly heap: Heap,
    readonly threads: number,
  ) {}

  /** `bound` has each slot's buffer, outputs included. Gives the status, or nothing if it cannot run the launch. */
  run(launch: Launch<CpuBuffer>, bound: readonly (CpuBuffer | undefined)[]): number | undefined {
    const compiled = this.programs.get(launch);
    const { program, module, firstLoop } = compiled;
    const frameBytes = roundUp(program.frameBytes, APART);
    const scratchBytes = roundUp(program.scratchBytes, APART);
    if (!module || !this.#reserve(frameBytes + this.threads * scratchBytes)) return undefined;
    const frame = this.#workspace.address;
    const addresses = bound.map((buffer) => buffer?.address ?? 0);
    program.writeFrame(this.heap.view, frame, launch, addresses);
    const { units, grain } = program.extentOf(launch.shape);
    const job: Job = {
      module,
      run: this.#instantiate(module),
      frame,
      scratch: frame + frameBytes,
      scratchBytes,
      units,
      grain,
      bound: this.loops.maxIterations,
      isolate: this.moveHeap,
      onHelp: this.#countHelp,
    };
    let loop: number;
    try {
      loop = runInChunks(job, program, compiled, this.#helpers());
    } catch (error) {
      if (!(error instanceof UnfinishedJob)) throw error;
      // No kernel reads what it writes, so a second run only stores the same numbers again.
      loop = runInChunks({ ...job, run: this.#instantiate(module) }, program, compiled);
    }
    return loop && firstLoop + loop - 1 + STATUS.overBound;
  }

  /** A later launch starts new ones. */
  endWorkers(): void {
    if (!this.#workers) return;
    dropped.unregister(this.#workers);
    this.#workers.end();
    this.#workers = undefined;
  }

  /** Moves the heap to a new memory, if it can. The workers are left behind with the old one, where they can do no harm. */
  readonly moveHeap = (): boolean => {
    if (!this.heap.move()) return false;
    this.endWorkers();
    this.#instances = new WeakMap();
    return true;
  };

  readonly #countHelp = (): void => {
    const { stats } = this.accounting;
    stats.sharedDraws = (stats.sharedDraws ?? 0) + 1;
  };

  #helpers(): Workers | undefined {
    if (this.threads > 1 && !this.#workers) {
      this.#workers = new Workers(this.heap.memory as WebAssembly.Memory, this.threads - 1);
      dropped.register(this, this.#workers, this.#workers);
    }
    return this.#workers?.canHelp ? this.#workers : undefined;
  }

  #instantiate(module: WebAssembly.Module): Run {
    let run = this.#instances.get(module);
    if (!run) {
      const memory = this.heap.memory as WebAssembly.Memory;
      run = (new WebAssembly.Instance(module, { env: { memory } }).exports as { run: Run }).run;
      this.#instances.set(module, run);
    }
    return run;
  }

  /** Makes the workspace hold `needed` bytes, if there is room. */
  #reserve(needed: number): boolean {
    const old = this.#workspace;
    if (old.bytes > needed) return true;
    const bytes = Math.max(2 * needed, MIN_WORKSPACE);
    const address = this.buffers.allocate(bytes);
    if (address === undefined) return false;
    if (old.bytes > 0) this.heap.give(old.address, old.bytes);
    this.#workspace = { address, bytes };
    return true;
  }
}
