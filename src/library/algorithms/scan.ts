import { type Kernel, type KernelArgument, type ScanOptions, Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../shared/checks.js";
import { type Data, withStreams } from "../shared/operands.js";
import { bindConstants } from "./reducer.js";

interface Options extends Omit<ScanOptions, "segments"> {
  /** The scan starts again wherever this is not 0. */
  readonly segments?: Data;
  /** The kernel's constants and gathers, by name. */
  readonly constants?: Readonly<Record<string, KernelArgument>>;
}

/** The running result of a reduce kernel along an axis, which is the first unless one is given. */
export function scan<X extends Stream | Readonly<Record<string, KernelArgument>>>(
  reducer: Pick<Kernel, "name" | "isReduce" | "parameters"> & { scan(options: ScanOptions): unknown },
  x: X,
  options: Options | number = {},
): X {
  checkArity("scan", arguments, 3);
  demand(reducer?.isReduce === true, "scan", "reducer", "a reduce kernel", reducer);
  const { constants = {}, ...rest } = checkOptions("scan", options, {
    axis: "number",
    exclusive: "boolean",
    initial: "any",
    segments: "any",
    constants: "any",
  });
  const argumentsFor = bindConstants("scan", reducer, constants);
  const run = (segments?: Stream): X =>
    (reducer.scan({ ...rest, segments }) as Kernel)(...argumentsFor(x)) as unknown as X;
  const { segments } = rest;
  if (segments === undefined || segments instanceof Stream) return run(segments);
  // A struct's first field tells the device.
  const first = (x instanceof Stream ? x : Object.values(x)[0]) as Stream;
  return withStreams("scan", { x: first, segments }, (given) => run(given.segments), { segments: "float32" });
}
