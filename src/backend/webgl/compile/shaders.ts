// Makes the shaders of a plan, for one way of binding its buffers and, on WebGL1, one magnitude of its integers.

import type { DType } from "../../../base/dtype.js";
import type { Plane, Shader } from "../../../emit/glsl/printer.js";
import { guardedLoops } from "../../../emit/status.js";
import type { Loop } from "../../../ir/core/nodes.js";
import { prune } from "../../../ir/passes/prune.js";
import type { Dialect, LaunchFacts } from "./dialect.js";
import type { Plan, Target } from "./plan.js";

export interface Shaders {
  /** Each writes the next of the plan's planes, in these dtypes. With loops to guard, a status comes last. */
  readonly draws: readonly { readonly shader: Shader; readonly planes: readonly DType[] }[];
  readonly loops: readonly Loop[];
}

export function makeShaders(plan: Plan, target: Target, { Printer, lower }: Dialect, facts: LaunchFacts = {}): Shaders {
  const { version, formats, maxDrawBuffers, geometry, corrector } = target;
  const codecOf = (dtype: DType): Plane["codec"] => formats[dtype].codec;
  const isWord = (dtype: DType): boolean => codecOf(dtype).scalars === 1;
  const body = lower(plan, target, facts);
  const loops = facts.isBounded ? [] : guardedLoops(body);

  const rest = [...body.yields];
  const planes = plan.planes.map(({ dtype, scalars }): Plane & { dtype: DType } => ({
    dtype,
    codec: codecOf(dtype),
    values: rest.splice(0, isWord(dtype) ? 4 : scalars),
  }));
  if (loops.length > 0) planes.push({ dtype: "uint32", codec: codecOf("uint32") });

  const sources = plan.dtypes.map((dtype, slot) => ({
    codec: codecOf(dtype),
    span: facts.spans?.[slot] ?? 0,
    // llvmpipe samples a wide texel a third faster than it fetches one, which tells in a kernel that gathers.
    isSampled:
      target.profile.hasSlowReads &&
      formats[dtype].texelBytes === 16 &&
      plan.fetches.some((fetch) => fetch.slot === slot && fetch.args.length > 0),
  }));
  const groups: (typeof planes)[] = [];
  for (const plane of planes) {
    const last = groups.at(-1);
    // WebGL1 cannot draw into texels of different sizes at once.
    const mixes = last && version === 1 && formats[last[0].dtype].texelBytes !== formats[plane.dtype].texelBytes;
    if (last && last.length < maxDrawBuffers && !mixes) last.push(plane);
    else groups.push([plane]);
  }
  const draws = groups.map((own) => {
    // Only one draw reports whether the loops finished, so every draw must run the same loops: none is pruned.
    const needed = loops.length > 0 ? body : prune({ ...body, yields: own.flatMap((plane) => plane.values ?? []) });
    const printer = new Printer(sources, geometry, loops, corrector.options.fuses);
    return { shader: printer.emit(needed, own), planes: own.map((plane) => plane.dtype) };
  });
  return { draws, loops };
}
