import type { Shader } from "../../emit/glsl.js";
import { MAX_COUNTED } from "../../emit/glsl100.js";
import { LimitError } from "../../errors.js";
import { type DType, sizeOf } from "../../ir/kernel.js";
import { memo } from "../../ir/memo.js";
import { times } from "../../ir/nodes.js";
import { STACK } from "../../ir/plumbing.js";
import { Ranges } from "../../ir/ranges.js";
import type { Backend, Launch, Outcome, Room, Status } from "../backend.js";
import type { Ledger } from "../ledger.js";
import { sizeAt, Variants } from "../variants.js";
import { findBands } from "./bands.js";
import type { Drawer, Job } from "./drawer.js";
import { type Extent, extentOf } from "./extent.js";
import { exactly, roughly, sourceRanges } from "./magnitudes.js";
import { makePlan, type Plan, type Target, tuningOf, UNTUNED } from "./plan.js";
import type { Program } from "./programs.js";
import { repack } from "./repack.js";
import { makeShaders, type Shaders } from "./shaders.js";
import type { Texture } from "./textures.js";
import { BAND_COST, findMarks, fragmentCost, MIN_HEAVY_COST, marked, shorten } from "./watchdog.js";

/** What a runner needs of its back end. */
export interface Resources extends Backend<Texture> {
  readonly ledger: Ledger;
  /** A buffer of `texels` texels, with stale contents. */
  take(dtype: DType, texels: number, extent?: Extent): Texture;
  link(shader: Shader, kernel: string): Program;
}

/** A stack of more fragments would be more than drivers allocate in one piece. */
const MAX_STACKED = 2 ** 23;

function requireRoom(name: string, { draws }: Shaders, room: Room): void {
  const [streams, numbers] = (["samplers", "uniforms"] as const).map((kind) =>
    Math.max(...draws.map(({ shader }) => shader[kind].length)),
  );
  if (streams > room.samplers) {
    throw new LimitError(
      `the kernel '${name}' reads ${streams} streams, and this GPU allows ${room.samplers}; pack some into vectors, or split the kernel`,
    );
  }
  if (numbers > room.uniforms) {
    throw new LimitError(
      `the kernel '${name}' needs ${numbers} uniforms for its constants and shapes, and this GPU allows ${room.uniforms}; pass some constants in a gather, or split the kernel`,
    );
  }
}

const planeCount = ({ planes }: Plan, slot: number): number => planes.filter((plane) => plane.slot === slot).length;

/** Turns a launch into draws. */
export class Runner {
  readonly #plans = new Variants(
    (launch, form) => makePlan(launch.kernel, form, tuningOf(launch, form.rank), this.target),
    (launch, rank) => {
      const tuning = tuningOf(launch, rank);
      return tuning === UNTUNED ? "" : tuning.order + tuning.wholeTexels;
    },
  );
  readonly #cached = memo<Plan>();

  constructor(
    readonly backend: Resources,
    readonly drawer: Drawer,
    readonly target: Target,
  ) {}

  /** Leaves every buffer that it makes in `made`. */
  run(launch: Launch<Texture>, made: Texture[]): Outcome<Texture> {
    const { backend, target } = this;
    const { kernel, operands, shape, count } = launch;
    const plan = this.#plans.get(launch);
    const { lanes, height, order } = plan.tiling;
    // A fragment starts a new row wherever it may hold scalars that are not the output's.
    const rowLength = order === "padded" ? sizeAt(shape, 0) : count;
    const matrixRows = height > 1 ? sizeAt(shape, 1) : 1;
    const grid = [count / rowLength / matrixRows, Math.ceil(matrixRows / height), Math.ceil(rowLength / lanes)];
    const fragments = sizeOf(grid);
    const [planes, statuses] = this.#draw(plan, launch, fragments, made);

    const outputs: Texture[] = [];
    for (let slot = 0; slot < operands.length; slot++) {
      const { role, width } = kernel.slots[slot];
      if (role !== "output") continue;
      const { dtype } = operands[slot];
      const { scalars } = target.formats[dtype].codec;
      const own = planes.splice(0, planeCount(plan, slot));
      const rows = (lanes * width) % scalars !== 0 ? count : count / rowLength;
      const scattered = { dtype, scalars, planes: own, grid, height, matrixRows, rows, used: (count * width) / rows };
      outputs.push(own.length === 1 && rows === 1 ? own[0] : repack(backend, scattered, made));
    }
    return { outputs, statuses };
  }

  #draw(plan: Plan, launch: Launch<Texture>, fragments: number, made: Texture[]): [Texture[], Status<Texture>[]] {
    const { backend, target } = this;
    const { ledger } = backend;
    const extent = launch.into ?? extentOf(fragments, target.geometry);
    const { bands: whole, spans } = findBands(plan, launch, extent, fragments, backend.room.samplers);
    const { draws, loops, firstLoop } = this.#shaders(plan, launch, fragments, spans);
    const bound = Math.min(ledger.maxIterations, target.version === 1 ? MAX_COUNTED : Infinity);
    const job: Job = { launch, fragments, firstLoop, bound };
    const cost = this.#cost(plan, launch, fragments, bound);
    const isHeavy = !launch.into && cost >= MIN_HEAVY_COST && cost * fragments > BAND_COST[target.version];
    const bands = isHeavy ? shorten(whole, BAND_COST[target.version] / cost) : whole;
    const lengthOf = (dtype: DType): number => fragments * target.formats[dtype].codec.scalars;

    const layers = isHeavy || launch.into ? [] : this.#stacks(plan, extent, fragments, made);
    const planes: Texture[] = [];
    const statuses: Status<Texture>[] = [];
    for (const { shader, planes: dtypes } of draws) {
      const program = backend.link(shader, launch.kernel.name);
      const targets = dtypes.map((dtype, i) => {
        const given = launch.into ?? layers[planes.length + i];
        if (given) return given;
        made.push(isHeavy && i === 0 ? marked(backend, dtype, lengthOf(dtype)) : backend.take(dtype, fragments));
        return made[made.length - 1];
      });
      for (const band of bands) {
        // A watchdog times what is submitted together, and the page can draw only between submissions.
        if (isHeavy) backend.flush();
        this.drawer.draw(shader, program, job, targets, band);
        ledger.stats.draws++;
      }
      planes.push(...targets);
      if (!isHeavy) continue;
      backend.flush();
      statuses.push(findMarks(backend, dtypes[0], lengthOf(dtypes[0]), targets[0]));
      made.push(statuses[statuses.length - 1].buffer);
    }
    if (loops.length > 0) statuses.push({ buffer: planes.pop() as Texture, length: lengthOf("uint32") });
    return [planes, statuses];
  }

  /** By plane: its layer, for each output of several that fits an array texture. */
  #stacks(plan: Plan, extent: Extent, fragments: number, made: Texture[]): (Texture | undefined)[] {
    const { backend, target } = this;
    const { planes, dtypes } = plan;
    if (planes.length === 1 || target.version === 1 || extent.pages > 1 || fragments > MAX_STACKED) return [];
    return dtypes.flatMap((dtype, slot) => {
      const depth = planeCount(plan, slot);
      if (depth < 2 || depth > STACK) return times(depth, () => undefined);
      const stack = backend.take(dtype, fragments, { ...extent, depth });
      made.push(stack);
      return times(depth, (layer) => ({ ...stack, layer }));
    });
  }

  #cost(plan: Plan, launch: Launch<Texture>, fragments: number, bound: number): number {
    if (plan.cost !== undefined) return plan.cost;
    const { trips } = new Ranges(plan.body, sourceRanges(plan, launch, [0, fragments - 1], exactly));
    return fragmentCost(plan.body, (loop) => trips.get(loop) as number, bound);
  }

  #shaders(
    plan: Plan,
    launch: Launch<Texture>,
    fragments: number,
    spans: readonly number[],
  ): Shaders & { firstLoop: number } {
    const { backend, target } = this;
    const numbered = [0, 2 ** (32 - Math.clz32(fragments - 1)) - 1] as const;
    const rough = target.version === 1 ? sourceRanges(plan, launch, numbered, roughly) : undefined;
    const key = rough ? `${spans} ${numbered} ${plan.uniforms.map(rough).join(" ")}` : spans.join();
    return this.#cached(plan, key, () => {
      const shaders = makeShaders(plan, target, spans, rough && new Ranges(plan.body, rough));
      requireRoom(launch.kernel.name, shaders, backend.room);
      return { ...shaders, firstLoop: backend.ledger.numberLoops(shaders.loops) };
    });
  }
}
