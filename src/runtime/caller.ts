import type { Shape } from "../backend/backend.js";
import type { Entry } from "../brook/entry.js";
import type { Parameter } from "../brook/signature.js";
import { ArgumentError, ShapeError } from "../errors.js";
import { sizeOf } from "../ir/kernel.js";
import { checkConstant, checkStream, type NamedSlot, type Supply } from "./arguments.js";
import { findBlocks, findDomain, requireAlike } from "./domain.js";
import { type Argument, plainArgument } from "./engine.js";
import { sameShape } from "./host.js";
import { called, isPointwise } from "./lazy/call.js";
import { Node } from "./lazy/node.js";
import type { Cell } from "./ownership.js";
import { reduceBlocks } from "./reduce.js";
import type { Scanner } from "./scanner.js";
import { type Hold, holding, type Storage } from "./storage.js";
import { type Home, Stream } from "./stream.js";
import { assemble, pick } from "./structs.js";
import { runWriter } from "./writes.js";

/** By slot. A constant, or an output that was left off, has no supply. */
type Supplies = readonly (Supply | undefined)[];

const isMade = (role: Parameter["role"]): boolean => role === "output" || role === "vout";
const isWritten = (role: Parameter["role"]): boolean => isMade(role) || role === "scatter";

/** Checks and runs the calls of one kernel. */
export class Caller {
  readonly #slots: readonly NamedSlot[];
  readonly #results: readonly Parameter[];
  /** The slots of plain outputs. */
  readonly #outputs: readonly number[];
  readonly #required: number;

  constructor(
    readonly home: Home,
    readonly entry: Entry,
    /** Whether calls give lazy streams where they can. */
    readonly isLazy = false,
  ) {
    const { ir, parameters } = entry;
    this.#slots = parameters.flatMap(({ role, parts }) =>
      parts.map(({ slot }) => ({ ...ir.slots[slot], role, what: `${ir.name}: '${ir.slots[slot].name}'` })),
    );
    this.#results = parameters.filter(({ role }) => isWritten(role));
    this.#outputs = [...ir.slots.keys()].filter((slot) => ir.slots[slot].role === "output");
    this.#required = parameters.findLastIndex(({ role }) => !isMade(role)) + 1;
  }

  call(args: readonly unknown[], over: Shape | undefined, scanner?: Scanner): unknown {
    const { home, entry } = this;
    const slots = this.#slots;
    home.engine.requireOpen();
    this.#checkCount(args.length);
    const supplies: (Supply | undefined)[] = [];
    const constants: (number[] | undefined)[] = [];
    for (let i = 0; i < entry.parameters.length; i++) {
      const { role, parts } = entry.parameters[i];
      for (const { path, slot } of parts) {
        const isLeftOff = isMade(role) && args[i] === undefined;
        const value = isLeftOff ? undefined : pick(args[i], path, slots[slot].what);
        constants.push(role === "constant" ? checkConstant(slots[slot], value) : undefined);
        supplies.push(role === "constant" || isLeftOff ? undefined : checkStream(home, slots[slot], value));
      }
      if (parts.length > 1 && (role === "gather" || role === "scatter"))
        requireAlike(parts.map(({ slot }) => [slots[slot], supplies[slot]]));
    }
    const blocks = entry.isReduce && !scanner ? findBlocks(slots, supplies, over) : undefined;
    const shape = blocks?.[1] ?? findDomain(entry.ir.name, slots, supplies, over);
    this.#checkSizes(supplies, sizeOf(shape));
    const assembled = (streams: Stream[]): unknown =>
      this.#results.length === 1
        ? assemble(this.#results[0], streams)
        : this.#results.map((result) => assemble(result, streams));

    return holding((hold) => {
      if (this.isLazy && this.#canPutOff(supplies, shape))
        return assembled(this.#putOff(supplies, constants, shape, hold));
      const operands = slots.map(({ role, dtype }, slot): Argument => {
        const supply = supplies[slot];
        if (!supply || role === "output") return plainArgument(supply?.source.dtype ?? dtype, shape, constants[slot]);
        return hold(Stream.nodeOf(home, supply.source)).as(supply.shape);
      });
      const results = scanner?.run(operands, shape, hold) ?? this.#run(operands, shape, blocks?.[0], hold);
      return assembled(this.#deliver(results, supplies, shape, hold));
    });
  }

  #canPutOff(supplies: Supplies, shape: Shape): boolean {
    const { ir, isReduce, writers } = this.entry;
    const suits = (supply: Supply | undefined, slot: number): boolean =>
      !supply ||
      ir.slots[slot].role === "gather" ||
      (ir.slots[slot].role === "input" && sameShape(supply.shape, shape));
    return !isReduce && writers.length === 0 && sizeOf(shape) > 0 && supplies.every(suits) && isPointwise(ir);
  }

  /** Gives a lazy stream for each output, by slot. */
  #putOff(supplies: Supplies, constants: readonly (number[] | undefined)[], shape: Shape, hold: Hold): Stream[] {
    const { home } = this;
    const { ir } = this.entry;
    const given = supplies.map((supply, slot) => {
      if (!supply) return constants[slot];
      const { role, width } = ir.slots[slot];
      const node = hold(Stream.nodeOf(home, supply.source));
      if (role === "gather") node.compute();
      return { node, shape: width > 1 ? [...supply.shape, width] : supply.shape };
    });
    const streams: Stream[] = [];
    for (const slot of this.#outputs)
      streams[slot] = Stream.from(home, ir.slots[slot].dtype, called(ir, slot, shape, given));
    return streams;
  }

  /** The results, by slot. */
  #run(operands: readonly Argument[], shape: Shape, reduced: Shape | undefined, hold: Hold): Storage[] {
    const { engine } = this.home;
    const { ir, writers } = this.entry;
    const results: Storage[] = [];
    const place = (slots: readonly number[], storages: readonly Storage[]): void => {
      for (let i = 0; i < slots.length; i++) results[slots[i]] = hold(storages[i]);
    };
    if (reduced && sizeOf(shape) > 0) place(this.#outputs, reduceBlocks(engine, ir, operands, reduced, shape));
    else if (this.#outputs.length > 0 || ir.reports) place(this.#outputs, engine.run(ir, shape, operands));
    for (const writer of writers) place(writer.slots, runWriter(engine, ir, writer, shape, operands));
    return results;
  }

  #checkCount(given: number): void {
    const { ir, parameters } = this.entry;
    if (this.#results.length === 0 && !ir.reports)
      throw new ArgumentError(`${ir.name} has no 'out' parameter, so calling it would compute nothing`);
    if (given >= this.#required && given <= parameters.length) return;
    const wanted =
      this.#required === parameters.length ? `${parameters.length}` : `${this.#required} to ${parameters.length}`;
    const missing = given < this.#required ? `; '${parameters[given].name}' is missing` : "";
    throw new ArgumentError(
      `${ir.name}(${parameters.map(({ name }) => name).join(", ")}) takes ${wanted} arguments, but is given ${given}${missing}`,
    );
  }

  #checkSizes(supplies: Supplies, count: number): void {
    for (let slot = 0; slot < supplies.length; slot++) {
      const { role, width, dtype, what } = this.#slots[slot];
      if (role === "constant" || role === "vout") continue;
      const supply = supplies[slot];
      const elements = supply ? sizeOf(supply.shape) : count;
      // A lazy input is never stored, so it may be larger than a stream can be.
      if (!(supply?.source instanceof Stream) || role === "output")
        this.home.engine.requireFits(elements * width, dtype, what);
      if (role === "gather" && elements === 0 && count > 0)
        throw new ShapeError(`${what} is empty, so there is no element to gather`);
      if (!supply || !isWritten(role)) continue;
      const clashes = (other: Supply | undefined, i: number): boolean =>
        i < slot &&
        !!other &&
        isWritten(this.#slots[i].role) &&
        (other.source as Stream).overlaps(supply.source as Stream);
      if (supplies.some(clashes))
        throw new ArgumentError(
          `${what} is the same stream as an earlier output, or overlaps it, so one result would be lost`,
        );
    }
  }

  /** Gives the stream of each slot that is written. The caller's streams change only once nothing more can fail. */
  #deliver(results: readonly Storage[], supplies: Supplies, domain: Shape, hold: Hold): Stream[] {
    const streams: Stream[] = [];
    let written: Map<Cell, Node> | undefined;
    for (let slot = 0; slot < results.length; slot++) {
      const storage = results[slot];
      if (!storage) continue;
      const { role, width } = this.#slots[slot];
      const node = new Node(this.home.ownership, storage.dtype, storage.retain());
      const target = supplies[slot]?.source as Stream | undefined;
      const shape = role === "vout" ? [storage.length / width] : domain;
      streams[slot] = target ?? new Stream(this.home, Object.freeze(width > 1 ? [...shape, width] : shape), node);
      if (!target) continue;
      written ??= new Map();
      const whole = written.get(target.cell) ?? (target.cell.node as Node);
      written.set(target.cell, hold(target.overwritten(whole, hold(node))));
    }
    if (written) for (const [cell, node] of written) cell.replace(node.retain());
    return streams;
  }
}
