// What the two dialects of GLSL ES share: the frame of a shader, its uniforms, and the guard on its loops.

import { cost } from "../../ir/analysis/cost.js";
import { type Block, DOMAIN, type Loop, type Value } from "../../ir/core/nodes.js";
import { functions } from "../../ir/core/semantics.js";
import { INFIX, LOGIC, Printer } from "../printer.js";
import { STATUS } from "../status.js";
import type { Codec } from "./codecs.js";

/** `Source.span` for a buffer that is interleaved over an array texture's layers: texel i is in layer i % layers. */
export const STACKED = -1;

/** The kinds of uniform that only GLSL ES 1.00 needs. */
export type Es100Uniform =
  ("across" | "down" | "left" | "bottom" | "columns" | "rows") | ("infinity" | "minusInfinity" | "nan");

/** A number that the shader needs for each draw. backend/webgl/draw/quad.ts gives each kind its value. */
export interface Uniform {
  readonly name: string;
  readonly kind:
    | ("constant" | "size" | "count")
    | ("shift" | "width" | "firstPart" | "top" | "fullRows" | "rest")
    | ("bound" | "firstLoop" | "zero" | "one" | "three")
    | Es100Uniform;
  readonly slot: number;
  readonly data: number;
  readonly isFloat: boolean;
  /** Set where only the low (0) or the high (1) 16 bits are wanted. */
  readonly half?: number;
}

/** One texel that a fragment writes: up to four numbers, or with none the status of its loops. */
export interface Plane {
  readonly codec: Codec;
  readonly values?: readonly Value[];
}

/** How a slot's buffer is read. */
export interface Source {
  readonly codec: Codec;
  /** For a buffer of several pages, how many of its textures are bound at once; `STACKED`; or 0. */
  readonly span: number;
  /** Whether to sample a texel at its centre, which gives the same numbers as `texelFetch`. */
  readonly isSampled?: boolean;
}

/** Pages are square, and a texture holds `layers` of them. Both are powers of two. */
export interface Paging {
  readonly side: number;
  readonly layers: number;
}

export interface Shader {
  readonly vertex: string;
  readonly source: string;
  readonly uniforms: readonly Uniform[];
  /** A paged slot has several textures. `part` says which of those that are bound a sampler reads. */
  readonly samplers: readonly { readonly name: string; readonly slot: number; readonly part: number }[];
  /** Set if the program is wrong when it comes from the driver's cache. */
  readonly skipsCache?: boolean;
}

/** A `?:` or `&&` on expressions, not names, is a branch. Past this many in a loop, SwiftShader takes minutes. */
const MAX_BRANCHES = 16;

export const apply = (name: string, argument: string): string => (name ? `${name}(${argument})` : argument);

/** Nine digits name a float32 exactly, but those of the largest are a little over it, which Firefox reads as infinity. */
function digits(number: number): string {
  const text = String(Number(Math.min(Math.abs(number), 3.4028234e38).toPrecision(9))).replace(/^\d+$/, "$&.0");
  return number < 0 ? `(-${text})` : text;
}

/** Prints one fragment shader. `sources` is by slot, and `loops` are those to guard. */
export abstract class GlslPrinter extends Printer {
  readonly #uniforms = new Map<string, Uniform>();
  /** The function that reads each slot that is fetched. */
  readonly #readers = new Map<number, string>();
  /** The names of the literals that are computed, by their code. */
  readonly #literals = new Map<string, string>();
  /** The code of the functions, tables and local arrays, by their names. */
  readonly #globals = new Map<string, string>();
  readonly #functions = new Map<Block, string>();
  readonly #tables = new Map<string, string>();
  #fetches = 0;

  constructor(
    readonly sources: readonly Source[],
    readonly paging: Paging,
    readonly loops: readonly Loop[],
    /** Whether Mesa may fuse products with sums, for which it must be left free to optimise all arithmetic. */
    readonly fuses = false,
  ) {
    super();
  }

  /** The type of counters and integer uniforms. */
  protected abstract readonly int: "int" | "float";
  protected abstract readonly vertex: string;
  /** The lines before the uniforms, and those after them. */
  protected abstract frame(planes: readonly Plane[]): [head: string[], tail: string[]];
  /** Declares `pixel`, the fragment's place in its page. */
  protected abstract start(): string;
  protected abstract samplerType(slot: number): string;
  /** A function `read<slot>` of a place in the whole buffer, given the samplers that may hold it. */
  protected abstract reader(slot: number, samplers: readonly string[]): string;
  protected abstract output(plane: number, planes: readonly Plane[]): string;
  protected abstract texel(values: readonly Value[]): string;
  /** A status as a texel, from the names of its low and high 16 bits. */
  protected abstract statusTexel(low: string, high: string): string;
  /** The head of a loop that runs three times, though no compiler can know it. */
  protected abstract sentinel(three: string): string;

  emit(block: Block, planes: readonly Plane[]): Shader {
    this.#fetches = cost(block, (step) => Number(step.kind === "value" && step.op === "fetch"));
    this.line(this.start());
    if (this.loops.length > 0) this.#startGuard();
    this.steps(block.steps);
    for (const [i, { codec, values }] of planes.entries()) {
      const texel = values ? this.texel([0, 1, 2, 3].map((k) => values[k] ?? values[0])) : this.#status();
      this.line(`${this.output(i, planes)} = ${apply(codec.encode, texel)};`);
    }
    const [head, tail] = this.frame(planes);
    const uniforms = [...this.#uniforms.values()];
    const samplers = [...this.#readers.keys()].flatMap((slot) =>
      this.#samplers(slot).map((name, part) => ({ name, slot, part })),
    );
    const source = [
      ...head,
      ...samplers.map(({ name, slot }) => `uniform highp ${this.samplerType(slot)} ${name};`),
      ...uniforms.map(({ name, isFloat }) => `uniform ${isFloat ? "float" : "int"} ${name};`),
      ...tail,
      ...this.#readers.values(),
      ...[...this.#literals.values()].map((name) => `float ${name};`),
      ...this.#globals.values(),
      "void main() {",
      ...[...this.#literals].map(([code, name]) => `  ${name} = ${code};`),
      ...this.lines,
      "}\n",
    ].join("\n");
    return { vertex: this.vertex, source, uniforms, samplers };
  }

  protected uniform(kind: Uniform["kind"], slot = DOMAIN, data = 0, isFloat = false, half?: number): string {
    const axis = kind === "constant" || kind === "size" ? `_${data}` : "";
    const name = `${kind}${slot === DOMAIN ? "" : slot}${axis}${half === undefined ? "" : half ? "_high" : "_low"}`;
    this.#uniforms.set(name, { name, kind, slot, data, isFloat: isFloat || this.int === "float", half });
    return name;
  }

  /** The four numbers at `place`. */
  protected fetch(slot: number, place: string): string {
    if (!this.#readers.has(slot)) this.#readers.set(slot, this.reader(slot, this.#samplers(slot)));
    return apply(this.sources[slot].codec.decode, `read${slot}(${place})`);
  }

  /**
   * Returns the read that the variable `part` picks, since a sampler cannot be chosen at run time. A shader with many
   * fetches makes all the reads and selects one, which takes no branch.
   */
  protected fromPart(vector: string, [first, ...reads]: readonly string[]): string[] {
    const picks = (i: number): string => `part > ${this.number(i)}`;
    if (reads.length * this.#fetches <= MAX_BRANCHES)
      return [`  return ${reads.reduce((earlier, read, i) => `${picks(i)} ? ${read} : ${earlier}`, first)};`];
    const selects = reads.map((read, i) => `  other = ${read}; texel = ${picks(i)} ? other : texel;`);
    return [`  ${vector} texel = ${first}, other;`, ...selects, "  return texel;"];
  }

  protected number(whole: number): string {
    return this.int === "int" ? String(whole) : `${whole}.0`;
  }

  /** Firefox reads the smallest floats as 0 and keeps eight digits of a fraction, so those are made at run time. */
  protected float(number: number): string {
    const one = (): string => this.uniform("one", DOMAIN, 0, true);
    if (number !== 0 && Math.abs(number) < 1e-29)
      return this.#named(`${this.float(number * 2 ** 40)} * ${one()} * ${digits(2 ** -40)}`);
    if (Number.isInteger(number) || Math.fround(Number(number.toPrecision(8))) === number) return digits(number);
    const near = Math.fround(Number(number.toPrecision(7)));
    return this.#named(`${digits(near)} * ${one()} + ${digits(number - near)}`);
  }

  /** A variable with no initialiser would be cleared by a loop, which a driver counts. */
  protected fill(name: string, { args }: Value, elements: readonly string[]): string {
    const type = `${args[0].type}[${args.length}]`;
    const zero = this.literal({ ...args[0], data: 0 });
    this.#globals.set(name, `${type} ${name} = ${type}(${args.map(() => zero)});`);
    return `${name} = ${type}(${elements.join(", ")});`;
  }

  protected guard(loop: Loop): string | undefined {
    const index = this.loops.indexOf(loop);
    return index < 0 ? undefined : `trips${index}++; if (--fuel < ${this.number(0)}) break;`;
  }

  protected expression(value: Value, args: readonly string[]): string {
    const { op, type, data, body } = value;
    const [x, y, z] = args;
    if (body) return `${this.#functions.get(body) ?? this.#define(value, body)}(${args.join(", ")})`;
    if (op === "lookup") return this.#lookup(value.args.slice(1), x);
    if (op === "argument") return `a${data}`;
    if (op === "channel") return `${x}.${"xyzw"[data]}`;
    if (op === "select") return `${x} ? ${y} : ${z}`;
    if (op === "neg") return `-${x}`;
    if (op === "not") return type === "bool" ? `!${x}` : `~${x}`;
    const operator = (type === "bool" ? LOGIC : INFIX)[op];
    return operator ? `${x} ${operator} ${y}` : `${op === "rsqrt" ? "inversesqrt" : op}(${args.join(", ")})`;
  }

  /** Floats are kept as their bits, since not every one has a literal. ANGLE would copy a `const` at each read. */
  #lookup(constants: readonly Value[], index: string): string {
    const { type } = constants[0];
    const isFloat = type === "float";
    const list = constants
      .map((value) => (isFloat ? `${functions.bitcast(value.data)}u` : this.name(value)))
      .join(", ");
    const name = this.#tables.get(list) ?? `table${this.#tables.size}`;
    this.#tables.set(list, name);
    const declared = `${isFloat ? "uint" : type}[${constants.length}]`;
    this.#globals.set(name, `${declared} ${name} = ${declared}(${list});`);
    return apply(isFloat ? "uintBitsToFloat" : "", `${name}[${index}]`);
  }

  /** Prints the function that `call` calls, and gives its name. */
  #define(call: Value, body: Block): string {
    const name = `routine${this.#functions.size}`;
    this.#functions.set(body, name);
    const type = this.declarator(call, false);
    const lines = this.apart(() => {
      // Mesa takes time in the square of the calls to inline them into one block, and a branch ends the block.
      this.line("if (a0 == a0) a0 = a0;");
      this.steps(body.steps);
      this.line(`return ${type}(${body.yields.map((value) => this.name(value)).join(", ")});`);
    });
    const parameters = call.args.map((arg, i) => `${arg.type} a${i}`).join(", ");
    this.#globals.set(name, [`${type} ${name}(${parameters}) {`, ...lines, "}\n"].join("\n"));
    return name;
  }

  #named(code: string): string {
    const name = this.#literals.get(code) ?? `literal${this.#literals.size}`;
    this.#literals.set(code, name);
    return name;
  }

  #samplers(slot: number): string[] {
    return Array.from(
      { length: Math.max(this.sources[slot].span, 1) },
      (_, part) => `stream${slot}${part ? `_${part}` : ""}`,
    );
  }

  /** `fuel` is how many iterations are left. Fragments past the end of the data get 0, or they would loop on garbage. */
  #startGuard(): void {
    const { int } = this;
    const [rows, zero] = [this.uniform("fullRows"), this.number(0)];
    const end = `pixel.y < ${rows} ? ${this.uniform("width")} : pixel.y == ${rows} ? ${this.uniform("rest")} : ${zero}`;
    this.line(`bool isReal = pixel.x < (${end});`);
    this.line(`${int} fuel = isReal ? ${this.uniform("bound")} : ${zero};`);
    for (const i of this.loops.keys()) this.line(`${int} trips${i} = ${zero};`);
  }

  /** Once llvmpipe's budget is spent it runs each later loop once, which a last loop of three shows. */
  #status(): string {
    const { int } = this;
    const n = (whole: number): string => this.number(whole);
    this.line(`${int} sentinel = ${n(0)}, busiest = ${n(0)}, most = ${n(0)};`);
    this.line(`${this.sentinel(this.uniform("three"))} sentinel += i + ${n(1)};`);
    for (const i of this.loops.keys()) this.line(`if (trips${i} > most) { most = trips${i}; busiest = ${n(i)}; }`);
    this.line(`bool failed = isReal && (fuel < ${n(0)} || sentinel != ${n(6)});`);
    this.line(`${int} low = failed ? ${this.uniform("firstLoop")} + busiest : ${n(STATUS.ok)};`);
    this.line(`${int} busy = ${int}(floor(min(float(most) / 16.0, ${STATUS.mostBusy}.0)));`);
    this.line(`${int} high = failed ? ${n(2)} * busy + ${int}(fuel < ${n(0)}) : ${n(0)};`);
    return this.statusTexel("low", "high");
  }
}
