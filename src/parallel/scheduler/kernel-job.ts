// Turns a kernel's call into a job, and its parts' results into the call's.

import type { ArrayOf } from "brooklet";
import { sizeOf, TYPED_ARRAYS } from "brooklet";
import { domainOf, type FieldArgument, fieldsOf, type KernelCall, suppliesOf } from "./arguments.js";
import { assemble, at } from "./paths.js";
import type { HostStream, Job, KernelTask, TaskArgument } from "./protocol.js";

const WRITTEN: readonly unknown[] = ["output", "vout", "scatter"];

/** Gives the job, and the function that gives the call's result once that is done. */
export function jobOf(call: KernelCall, args: readonly unknown[]): { job: Job; result(): unknown } {
  const { gpu, source, kernel, over } = call;
  const supplies = suppliesOf(call, args);
  const domain = domainOf(call, supplies);
  const rows = domain?.[0] ?? 1;
  const isCut = ({ role, elements }: FieldArgument): boolean =>
    domain !== undefined && role !== "gather" && elements[0] === rows && rows > 1;
  const name = crypto.randomUUID();
  const shared = new Map(
    supplies.flatMap((supply, i) =>
      supply.role === "constant" || supply.role === "output" || isCut(supply)
        ? []
        : [[`${name}:${i}`, supply.value as HostStream] as const],
    ),
  );

  function partOf(supply: FieldArgument, i: number, start: number, end: number): TaskArgument {
    if (shared.has(`${name}:${i}`)) return { shared: `${name}:${i}` };
    if (supply.role === "constant") return supply.value;
    const { data, shape: whole, dtype } = supply.value as HostStream;
    const [shape, row] = [isCut(supply) ? whole.with(0, end - start) : whole, data.length / rows];
    return supply.role === "output"
      ? { blank: dtype, shape }
      : { data: data.slice(start * row, end * row), shape, dtype };
  }

  function taskFor(start: number, end: number): KernelTask {
    const fields = supplies.map((supply, i) => [supply.field.path, partOf(supply, i, start, end)] as const);
    const list = args.map((_, parameter) => fields.filter((_, i) => supplies[i].parameter === parameter));
    const isPart = end - start < rows && !kernel.isReduce;
    return { source, kernel: kernel.name, args: list, ...(isPart ? { over: domain, rows: [start, end] } : { over }) };
  }

  const written = [...kernel.parameters.entries()].filter(([, { role }]) => WRITTEN.includes(role));
  const results = written.flatMap(([parameter, info], k) =>
    fieldsOf(info).map((field) => {
      const given = supplies.find(
        (supply) => supply.parameter === parameter && `${supply.field.path}` === `${field.path}`,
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
    for (const { path, parts } of results) parts.push([start, at(value, path) as HostStream]);
  }

  /** Outputs that were passed are written only now, since they may be inputs too. */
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
        const own = supplies.filter((supply) => supply.parameter === parameter);
        return assemble(own.map(({ field, value }) => [field.path, streamOf(value as HostStream)]));
      });
      const total = kernel(...(last as never[]));
      return assembled(results.map(({ path }) => (at(total, path) as typeof total).readSync()));
    });
  }

  const sizes = supplies.filter(({ role }) => role === "input").map(({ elements }) => sizeOf(elements));
  // An empty job counts as one element, since no share can follow a speed of 0.
  const rowElements = domain ? sizeOf(domain) / rows : Math.max(1, sizeOf(over ?? []), ...sizes);
  return {
    job: { key: `${call.id} ${kernel.name}`, rows, rowElements, shared, isPure: true, taskFor, accept },
    result,
  };
}
