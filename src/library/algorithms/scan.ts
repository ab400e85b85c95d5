import { ArgumentError, type Kernel, type KernelArgument, type ScanOptions, type Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../shared/checks.js";

interface Options extends ScanOptions {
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
  const wanted = reducer.parameters.filter(({ role }) => role !== "input" && role !== "output").map(({ name }) => name);
  const given = Object.keys(Object(constants));
  if (given.length !== wanted.length || !wanted.every((name) => given.includes(name)))
    throw new ArgumentError(`scan: ${reducer.name} needs the constants {${wanted}}, but is given {${given}}`);
  const args = reducer.parameters.map(({ role, name }) =>
    role === "input" ? x : role === "output" ? undefined : constants[name],
  );
  return (reducer.scan(rest) as Kernel)(...args) as unknown as X;
}
