// ANGLE compiles for Metal and Direct3D with fast math, which assumes that no float is NaN or infinite, unless the
// shader calls `isnan`.

import { type Block, contains, DOMAIN } from "../../ir/core/nodes.js";
import { isPure } from "../../ir/core/semantics.js";
import { Glsl300 } from "./es300.js";
import type { Plane, Shader } from "./printer.js";

const computesFloats = (block: Block): boolean =>
  contains(
    block,
    (step) =>
      step.kind === "value" &&
      (isPure(step.op) || step.op === "call") &&
      [step, ...step.args].some(({ type }) => type === "float"),
  );

/** GLSL ES 3.00 that turns fast math off in each shader that computes with floats. */
export class StrictGlsl300 extends Glsl300 {
  override emit(block: Block, planes: readonly Plane[]): Shader {
    // ANGLE first drops unused functions and variables and folds constants, so the call must seem to matter.
    if (computesFloats(block)) this.line(`if (isnan(${this.uniform("one", DOMAIN, 0, true)})) return;`);
    return super.emit(block, planes);
  }
}

/** The same for Metal, where a program that comes from ANGLE's cache has fast math on again. */
export class UncachedGlsl300 extends StrictGlsl300 {
  override emit(block: Block, planes: readonly Plane[]): Shader {
    return { ...super.emit(block, planes), skipsCache: computesFloats(block) };
  }
}
