// Turns a kernel call into a job that can be split by rows, and joins the results of its parts.

import type { ArrayOf } from "brooklet";
import { sizeOf, TYPED_ARRAYS } from "brooklet";
import { assemble, valueAt } from "../../library/shared/paths.js";
import { domainOf, type FieldArgument, fieldArgumentsOf, fieldsOf, type KernelCall } from "./arguments.js";
import type { HostStream, Job, KernelTask, TaskArgument } from "./protocol.js";

const WRITTEN: readonly unknown[] = ["output", "vout", "scatter"];

/** Returns the job, and a function that assembles the call's result once the job is done. */
export function jobOf(call: KernelCall, args: readonly unknown[]): { job: Job; result(): unknown } {
  const { gpu, source, kernel, over } = call;
  const fieldArguments = fieldArgumentsOf(call, args);
  const domain = domainOf(call, fieldArguments);
  const rows = domain?.[0] ?? 1;
  const isCut = ({ role, elements }: FieldArgument): boolean =>
    domain !== undefined && role !== "gather" && elements[0] === rows && rows > 1;
  // A page that came over plain HTTP has no `randomUUID`.
  const name = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const shared = new Map(
    fieldArguments.flatMap((argument, i) =>
      argument.role === "constant" || argument.role === "output" || isCut(argument)
        ? []
        : [[`${name}:${i}`, argument.value as HostStream] as const],
    ),
  );

  function partOf(argument: FieldArgument, i: number, start: number, end: number): TaskArgument {
    if (shared.has(`${name}:${i}`)) return { shared: `${name}:${i}` };
    if (argument.role === "constant") return argument.value;
    const { data, shape: whole, dtype } = argument.value as HostStream;
    const [shape, row] = [isCut(argument) ? whole.with(0, end - start) : whole, data.length / rows];
    return argument.role === "output" && !kernel.parameters[argument.parameter].canDiscard
      ? { blank: dtype, shape }
      : { data: data.slice(start * row, end * row), shape, dtype };
  }

  function taskFor(start: number, end: number): KernelTask {
    const fields = fieldArguments.map((argument, i) => [argument.field.path, partOf(argument, i, start, end)] as const);
    const list = args.map((_, parameter) => fields.filter((_, i) => fieldArguments[i].parameter === parameter));
    const isPart = end - start < rows && !kernel.isReduce;
    return { source, kernel: kernel.name, args: list, ...(isPart ? { over: domain, rows: [start, end] } : { over }) };
  }

  const written = [...kernel.parameters.entries()].filter(([, { role }]) => WRITTEN.includes(role));
  const results = written.flatMap(([parameter, info], k) =>
    fieldsOf(info).map((field) => {
      const given = fieldArguments.find(
        (argument) => argument.parameter === parameter && `${argument.field.path}` === `${field.path}`,
      );
      return {
        path: written.length > 1 ? [`${k}`, ...field.path] : field.path,
        field,
        into: (given?.value as HostStream)?.data,
        parts: [] as [number, HostStream][],
      };
    }),
  );

  function accept(start: number, _end: number, value: unknown): void {
    for (const { path, parts } of results) parts.push([start, valueAt(value, path) as HostStream]);
  }

  /**
   * Joins the parts of one result. An output array that was passed is written only now, since it may be an input too.
   */
  function joined({ parts, into }: (typeof results)[number]): ArrayOf {
    const pieces = parts.sort(([a], [b]) => a - b).map(([, { data }]) => data);
    if (pieces.length === 1 && !into) return pieces[0];
    const whole = into ?? new TYPED_ARRAYS[parts[0][1].dtype](pieces.reduce((sum, { length }) => sum + length, 0));
    let filled = 0;
    for (const piece of pieces) {
      whole.set(piece, filled);
      filled += piece.length;
    }
    return whole;
  }

  const assembled = (arrays: readonly unknown[]): unknown => assemble(results.map(({ path }, i) => [path, arrays[i]]));

  function result(): unknown {
    const arrays = results.map(joined);
    if (!kernel.isReduce || results[0].parts.length === 1) return assembled(arrays);
    // The partial results are few, and are reduced here, in order.
    return gpu.scope(() => {
      const streamOf = ({ data, shape, dtype }: HostStream): unknown => gpu.stream(data, shape).astype(dtype);
      const last = kernel.parameters.slice(0, args.length).map(({ role }, parameter) => {
        if (role === "input" || role === "constant") return role === "input" ? assembled(arrays) : args[parameter];
        const own = fieldArguments.filter((argument) => argument.parameter === parameter);
        return assemble(own.map(({ field, value }) => [field.path, streamOf(value as HostStream)]));
      });
      const total = kernel(...(last as never[]));
      return assembled(results.map(({ path }) => (valueAt(total, path) as typeof total).readSync()));
    });
  }

  const sizes = fieldArguments.filter(({ role }) => role === "input").map(({ elements }) => sizeOf(elements));
  // An empty job counts as one element, since a measured speed of 0 could not be used to size parts.
  const rowElements = domain ? sizeOf(domain) / rows : Math.max(1, sizeOf(over ?? []), ...sizes);
  return {
    job: { key: `${call.id} ${kernel.name}`, rows, rowElements, shared, isPure: true, taskFor, accept },
    result,
  };
}
