// Finds the shaders of some work by a rehearsal that draws nothing, and links them beside the page. Loaded on demand.

import type { DType } from "../../base/dtype.js";
import { times } from "../../base/times.js";
import type { Codec } from "../../emit/glsl/codecs.js";
import type { Shader } from "../../emit/glsl/printer.js";
import type { KernelIR } from "../../ir/core/kernel.js";
import type { Trial } from "../../numerics/experiments.js";
import type { Backend } from "../backend.js";
import { standInFor } from "../stand-in.js";
import { withoutDoubles } from "./compile/doubles.js";
import type { Target } from "./compile/plan.js";
import type { Launcher } from "./draw/launcher.js";
import { extentOf } from "./memory/extent.js";
import type { Format } from "./memory/formats.js";
import { layersOf, type Texture } from "./memory/textures.js";
import type { Monitor } from "./monitor.js";
import { trialOn } from "./probe/trial.js";
import type { Resources } from "./resources.js";
import { poll } from "./state/fence.js";
import type { Program, Programs } from "./state/programs.js";

/** What a rehearsal needs of the back end. */
interface Preparable extends Resources {
  readonly target: Target;
  readonly launcher: Launcher;
  readonly programs: Programs;
  readonly monitor: Monitor;
  trial: Trial;
  formatFor(dtype: DType, texels: number): Format;
  takeScalars(dtype: DType, length: number): Texture;
}

/** Notes what the launches on its stand-in would need. */
class Rehearsal {
  /** Each with the name of its kernel. */
  readonly shaders = new Map<Shader, string>();
  readonly kernels: KernelIR[] = [];
  /** The kinds of texture that are drawn into, which decide the ledger's ticks. */
  readonly channels = new Set<Codec["channel"]>();
  readonly standIn: Preparable;

  constructor(readonly real: Preparable) {
    const { version, geometry } = real.target;
    const standIn: Preparable = standInFor<Texture, Preparable>(
      real,
      (dtype, length) => standIn.takeScalars(dtype, length),
      (launch) => {
        this.kernels.push(launch.kernel);
        return launcher.run(withoutDoubles(launch, version), []);
      },
    );
    const own: Partial<Resources> = {
      take(dtype, texels, extent = extentOf(texels, geometry)) {
        const layers = layersOf(extent, version, geometry);
        const parts = times(Math.ceil(extent.pages / (layers || 1)), () => ({}));
        return { ...extent, format: real.formatFor(dtype, texels), layers, parts, framebuffers: [], key: 0, bytes: 0 };
      },
      link: (shader, kernel) => {
        this.shaders.set(shader, kernel);
        return {} as Program;
      },
      wrote: (targets = []) => {
        for (const { format } of targets) this.channels.add("float").add(format.codec.channel);
      },
      clear() {},
    };
    this.standIn = Object.assign(standIn, own);
    const launcher = real.launcher.rehearsing(standIn);
  }

  /** Starts all the links at once, and asks for no result until the driver has them all. */
  async link(isCounted = true): Promise<void> {
    const { real, shaders } = this;
    const { monitor, programs, surface } = real;
    const { ledger } = monitor;
    if (!ledger) return;
    const { gl } = surface;
    const channels = [...this.channels];
    const ticks = channels.flatMap((from) => channels.map((to) => ledger.shader(from, to)));
    // A call may finish a link meanwhile, so the unfinished ones are asked for each time.
    const unfinished = (): WebGLProgram[] =>
      [
        ...[...shaders.keys()].map((shader) => programs.start(shader)),
        ...ticks.map((tick) => ledger.programs.start(tick)),
      ].flatMap((linking) => linking?.[0] ?? []);
    const parallel = gl.getExtension("KHR_parallel_shader_compile");
    if (monitor.using(unfinished).length === 0) return;
    real.flush();
    const isLinking = (handle: WebGLProgram): boolean =>
      !gl.getProgramParameter(handle, (parallel as KHR_parallel_shader_compile).COMPLETION_STATUS_KHR);
    if (parallel) await poll(() => real.isOpen && !surface.isLost() && unfinished().some(isLinking));
    // A driver without the extension takes its commands in order, so a fence passes only after the links.
    else await real.beforeRead();
    if (!real.isOpen) return;
    const { stats } = real.accounting;
    const { compiles } = stats;
    monitor.using(() => {
      for (const tick of ticks) ledger.programs.get(tick);
      const refused = [...shaders].filter(([shader]) => typeof programs.get(shader) === "string");
      if (!isCounted) stats.compiles = compiles;
      // This throws the error that a call would.
      for (const [shader, kernel] of refused) real.link(shader, kernel);
    });
  }
}

/** One of the corrector's probes of the driver, which interrupts a rehearsal until it has been drawn. */
class Probe {
  readonly #rehearsal: Rehearsal;
  readonly #sources: string;
  result?: ReturnType<Trial>;

  constructor(
    readonly real: Preparable,
    readonly args: Parameters<Trial>,
  ) {
    this.#rehearsal = new Rehearsal(real);
    trialOn(this.#rehearsal.standIn)(...args);
    this.#sources = [...this.#rehearsal.shaders.keys()].map(({ source }) => source).join();
  }

  /** The corrector builds a probe anew each time, so two are told apart by their shaders and their input. */
  equals(other: Probe): boolean {
    const [[, own], [, given]] = [this.args, other.args];
    const isSameInput = own.length === given.length && own.every((number, i) => Object.is(number, given[i]));
    return this.#sources === other.#sources && isSameInput;
  }

  async draw(): Promise<void> {
    const { real } = this;
    const { kernels, standIn } = this.#rehearsal;
    await this.#rehearsal.link(false);
    if (!real.isOpen) return;
    const held: Texture[] = [];
    const reads: Parameters<Backend<Texture>["read"]>[] = [];
    const deferring: Partial<Backend<Texture>> = {
      accounting: real.accounting,
      upload: (dtype, data) => real.upload(dtype, data),
      // The rehearsal's copy of the kernel has its plan already.
      run: (launch) => real.run({ ...launch, kernel: kernels[0] }),
      read: (...read) => reads.push(read),
      release: (texture) => held.push(texture),
    };
    const check = (): void => {
      if (!real.isOpen) throw this;
    };
    try {
      const result = trialOn(Object.assign(Object.create(standIn), deferring))(...this.args);
      for (const [buffer, into] of reads) {
        if ((await real.readLater?.({ buffer, into, check })) !== undefined) continue;
        await real.beforeRead();
        check();
        real.read(buffer, into);
      }
      this.result = result;
    } catch (error) {
      if (error !== this) throw error;
    } finally {
      for (const texture of held) real.release(texture);
    }
  }
}

/** It ends early, with no error, if the back end is disposed. */
export async function prepare(real: Preparable, work: (standIn: Backend<Texture>) => void): Promise<void> {
  const drawn: Probe[] = [];
  const { trial } = real;
  while (real.isOpen) {
    real.monitor.requireSound();
    const rehearsal = new Rehearsal(real);
    let wanted: Probe | undefined;
    real.trial = (...args) => {
      const probe = new Probe(real, args);
      const result = drawn.find((known) => known.equals(probe))?.result;
      if (result) return result;
      throw probe;
    };
    try {
      work(rehearsal.standIn);
    } catch (error) {
      if (!(error instanceof Probe)) throw error;
      wanted = error;
    } finally {
      real.trial = trial;
    }
    if (!wanted) return rehearsal.link();
    await wanted.draw();
    drawn.push(wanted);
  }
}
