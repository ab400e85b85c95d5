// The IR is scalar, structured and in single-assignment form. Every operation is pure and total, so a pass
// may share, move or speculate any value; only a loop can fail, by not ending. The exceptions are the effects.

export type Scalar = "float" | "double" | "int" | "uint" | "bool";

export const isReal = (type: Scalar): boolean => type === "float" || type === "double";

/** Operations whose result depends on their arguments alone. `semantics.ts` defines each. */
export type PureOp =
  | ("add" | "sub" | "mul" | "div" | "rem" | "neg" | "abs" | "min" | "max")
  | ("quotient" | "rest")
  | ("and" | "or" | "xor" | "not" | "shl" | "shr")
  | ("lt" | "le" | "eq" | "ne" | "isnan" | "isinf" | "select")
  | ("convert" | "join" | "bitcast" | "index" | "half" | "opaque" | "rare")
  | ("lowWord" | "highWord" | "fromWords")
  | ("floor" | "ceil" | "trunc" | "round" | "sqrt" | "rsqrt" | "pow" | "ldexp")
  | ("exp" | "exp2" | "log" | "log2" | "log10")
  | ("sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh");

/** Operations that read the call. Axes count from the last one, as `.x`, `.y`… do. */
export type SourceOp =
  | "const" // the number `data`
  | "phi" // defined by the branch or loop that lists it
  | "argument" // number `data` of a function
  | "tally" // a count of pushes or scatters, after one more; see kernels/writes.ts
  | "constant" // component `data` of a constant parameter
  | "size" // of axis `data` of a slot, or of the DOMAIN
  | "count" // of the elements in the domain, or on a CPU in a slot
  | "position" // of the output element, on axis `data`
  | "flat" // the output element's row-major position
  | "indexof" // the position in an input slot, on axis `data`
  | "element" // component `data` of an input slot at this position
  | "gather" // component `data` at the indices in `args`, each clamped to its axis
  | "peek" // a gather whose result is not used if an index is out of range
  | "report" // CPU: makes the kernel's report number `data` if the first argument holds, about the others
  | "fail" // gives the results the status `data` if the argument holds; see failures.ts
  | "array" // fills a local array with the arguments, and gives its first version; see arrays.ts
  | "store" // gives the version of a local array that follows the first argument, given an index and a value
  | "read" // from a version of a local array, the scalar at an index
  | "lookup" // of the constants that follow the first argument, the one that it is the index of
  | "call" // the result of the function `body`; on a GPU, several are taken apart by `channel`
  | "write" // CPU: if the first argument holds, stores the third at the address in the second, in the target slot `data`
  | "load" // CPU: the scalar at an address. For WebAssembly, see addresses.ts.
  | "address" // CPU: where a slot's buffer starts
  | "mulhi" // CPU: the high word of the product of two uints
  | "lane" // CPU: the number of this element, among those that run in step
  | "assume" // CPU: gives up on these lanes unless the argument holds; see strides.ts
  | "inside" // CPU: assumes that the first argument plus `data` is at least 0, and less than the second
  | "fragment" // GPU: this fragment's number; as a float, by `data`, its column, its row or the width
  | "fetch" // GPU: the texel whose number is the argument, or with none the one under this fragment
  | "channel"; // GPU: scalar `data` of a fetch or a call

export type Op = PureOp | SourceOp;

/** The slot that stands for the shape which a kernel runs over. */
export const DOMAIN = -1;

export interface Value {
  readonly kind: "value";
  /** Unique in one program, and greater than the ids of `args`. */
  readonly id: number;
  readonly op: Op;
  readonly type: Scalar;
  readonly args: readonly Value[];
  readonly slot: number;
  /** Of a pure operation: `FAST` or 0. */
  readonly data: number;
  readonly body?: Block;
}

/** Marks an operation that need keep only the bounds of fast precision. A pass may drop the mark. */
export const FAST = 1;

export interface Branch {
  readonly kind: "branch";
  readonly condition: Value;
  /** The true arm, then the false one. Each yields the `results`. */
  readonly arms: readonly [Block, Block];
  readonly results: readonly Value[];
}

/** `carried` starts as `initial`, and then is what the body yields. An exit gives the `results`. */
export interface Loop {
  readonly kind: "loop";
  readonly initial: readonly Value[];
  readonly carried: readonly Value[];
  readonly body: Block;
  readonly results: readonly Value[];
  /** Where the user wrote it, for messages. */
  readonly place: string;
}

/** Leaves a loop if the condition holds. It stands directly in the loop's body, never in a branch. */
export interface Exit {
  readonly kind: "exit";
  readonly condition: Value;
  readonly values: readonly Value[];
}

export type Step = Value | Branch | Loop | Exit;

export interface Block {
  readonly steps: readonly Step[];
  readonly yields: readonly Value[];
}

/** The blocks directly inside a step. */
export function blocksOf(step: Step): readonly Block[] {
  if (step.kind === "branch") return step.arms;
  return step.kind === "loop" ? [step.body] : [];
}

/** The values that a step defines for the steps after it. */
export function valuesOf(step: Step): readonly Value[] {
  if (step.kind === "value") return [step];
  return step.kind === "exit" ? [] : step.results;
}

/** Calls `visit` on every step at every depth, a parent before its children. */
export function walk(block: Block, visit: (step: Step, parent: Block) => void): void {
  for (const step of block.steps) {
    visit(step, block);
    for (const inner of blocksOf(step)) walk(inner, visit);
  }
}

export function contains(block: Block, test: (step: Step) => boolean): boolean {
  return block.steps.some((step) => test(step) || blocksOf(step).some((inner) => contains(inner, test)));
}

/** Whether it is a branch that few elements take. It holds no loop. */
export const isRare = (step: Step): boolean => step.kind === "branch" && step.condition.op === "rare";

export const hasLoop = (block: Block): boolean => contains(block, (step) => step.kind === "loop");

const EFFECTS = new Set<Op>(["report", "fail", "array", "store", "write"]);

export const isEffect = (step: Step): boolean => step.kind === "value" && EFFECTS.has(step.op);

export const hasArrays = (block: Block): boolean =>
  contains(block, (step) => step.kind === "value" && step.op === "array");

/** Whether a block has a loop or an effect, and so cannot be run speculatively. */
export const hasEffects = (block: Block): boolean => contains(block, (step) => step.kind === "loop" || isEffect(step));

export const exitsOf = (loop: Loop): Exit[] => loop.body.steps.filter((step) => step.kind === "exit");
