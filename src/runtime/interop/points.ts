// Only the libraries draw points. This is a function and not a method, so a bundler drops it from a page without them.

import { shapeOperand } from "../../backend/launch.js";
import { drawPoints } from "../../backend/webgl/draw/points.js";
import { OWN_DRAWS } from "../../backend/webgl/resources.js";
import { pointsKernel } from "../../ir/kernels/points.js";
import { storedOperand } from "../launch/operands.js";
import { compute } from "../lazy/evaluate.js";
import { Node } from "../lazy/node.js";
import { holding } from "../memory/storage.js";
import { Stream } from "../stream.js";

/**
 * `[texels, 4]` zeros, to whose row `cells[i]` blending adds row i of `values`. If `values` has no axes, it adds 1 to
 * number `cells[i]`. library/shared/points.ts knows where this works, and is the one caller. @internal
 */
export function addPoints(texels: number, cells: Stream<"int32">, values: Stream<"float32">): Stream<"float32"> {
  const [runtime, kernel] = [Stream.runtimeOf(cells), pointsKernel()];
  OWN_DRAWS.set(kernel, drawPoints);
  return holding((hold) => {
    const inputs = [cells, values].map((x) =>
      storedOperand(hold(compute(hold(Stream.nodeOf(runtime, x))).retain()), x.shape),
    );
    const [sums] = runtime.engine.run(kernel, [texels], [...inputs, shapeOperand("float32")]);
    return new Stream(runtime, [texels, 4], new Node(runtime.ownership, "float32", sums));
  });
}
