import { type Block, type Branch, isRare, type Loop, type Step, type Value } from "../ir/core/nodes.js";

/** Prints structured IR in a language with C's statements. Names are numbered, so no user text reaches it. */
export abstract class Printer {
  readonly lines: string[] = [];
  readonly #names = new Map<Value, string>();
  #indent = "  ";

  protected abstract literal(value: Value): string;
  protected abstract expression(value: Value, args: readonly string[]): string;
  /** The start of a declaration, up to the name. */
  protected abstract declarator(value: Value, isMutable: boolean): string;
  /** The statement that gives the local array `name` its first elements. The printer declares the array. */
  protected abstract fill(name: string, array: Value, elements: readonly string[]): string;
  /** The statement that counts an iteration and stops a runaway, if the loop needs one. */
  protected abstract guard(loop: Loop): string | undefined;

  protected loopHead(_loop: Loop): string {
    return "while (true)";
  }

  name(value: Value): string {
    if (value.op === "const") return this.literal(value);
    const name = this.#names.get(value) ?? `v${this.#names.size}`;
    this.#names.set(value, name);
    return name;
  }

  line(text: string): void {
    this.lines.push(this.#indent + text);
  }

  nest(head: string, body: () => void, tail = "}", comment = ""): void {
    this.line(`${head} {${comment}`);
    this.#indent += "  ";
    body();
    this.#indent = this.#indent.slice(2);
    if (tail) this.line(tail);
  }

  /** Takes the lines that `print` makes for a function of their own. */
  protected apart(print: () => void): string[] {
    const [indent, { length }] = [this.#indent, this.lines];
    this.#indent = "  ";
    print();
    this.#indent = indent;
    return this.lines.splice(length);
  }

  /** `loop` is the one whose body the steps are. */
  steps(steps: readonly Step[], loop?: Loop): void {
    for (const step of steps) {
      if (step.kind === "value") {
        // A table's constants are printed apart.
        const args = step.args.slice(0, step.op === "lookup" ? 1 : undefined).map((arg) => this.name(arg));
        if (step.op === "array") this.line(this.fill(`array${step.data}`, step, args));
        if (step.op === "store") this.line(`array${step.data}[${args[1]}] = ${args[2]};`);
        this.line(`${this.declarator(step, false)} ${this.name(step)} = ${this.#expression(step, args)};`);
      } else if (step.kind === "branch") this.#branch(step);
      else if (step.kind === "loop") this.#loop(step);
      else {
        this.nest(`if (${this.name(step.condition)})`, () => {
          this.#assign(loop?.results ?? [], step.values);
          this.line("break;");
        });
      }
    }
  }

  #expression(value: Value, args: readonly string[]): string {
    const { op, data } = value;
    if (op === "array" || op === "store") return "0";
    if (op === "read") return `array${data}[${args[1]}]`;
    return op === "rare" ? args[0] : this.expression(value, args);
  }

  #declare(phis: readonly Value[], initial?: readonly Value[]): void {
    for (const [i, phi] of phis.entries()) {
      const start = initial ? this.name(initial[i]) : this.literal(phi);
      this.line(`${this.declarator(phi, true)} ${this.name(phi)} = ${start};`);
    }
  }

  /** Assigns all at once: a source that is also a target is copied first. */
  #assign(targets: readonly Value[], sources: readonly Value[]): void {
    const assigned = new Set(targets);
    const names = sources.map((source, i) => {
      if (!assigned.has(source)) return this.name(source);
      const copy = `${this.name(targets[i])}next`;
      this.line(`${this.declarator(source, false)} ${copy} = ${this.name(source)};`);
      return copy;
    });
    for (const [i, target] of targets.entries()) this.line(`${this.name(target)} = ${names[i]};`);
  }

  #branch(branch: Branch): void {
    const { condition, results } = branch;
    const [yes, no] = branch.arms;
    const arm = (block: Block) => (): void => {
      this.steps(block.steps);
      this.#assign(results, block.yields);
    };
    const hasElse = no.steps.length > 0;
    this.#declare(results, hasElse ? undefined : no.yields);
    this.nest(`if (${this.name(condition)})`, arm(yes), hasElse ? "" : "}", isRare(branch) ? " // rare" : "");
    if (hasElse) this.nest("} else", arm(no));
  }

  #loop(loop: Loop): void {
    this.#declare(loop.results);
    this.#declare(loop.carried, loop.initial);
    this.nest(this.loopHead(loop), () => {
      const guard = this.guard(loop);
      if (guard) this.line(guard);
      this.steps(loop.body.steps, loop);
      this.#assign(loop.carried, loop.body.yields);
    });
  }
}

/** The operators that GLSL and JavaScript spell alike. */
export const INFIX: Readonly<Partial<Record<Value["op"], string>>> = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
  rem: "%",
  quotient: "/",
  rest: "%",
  and: "&",
  or: "|",
  xor: "^",
  shl: "<<",
  shr: ">>",
  lt: "<",
  le: "<=",
  eq: "==",
  ne: "!=",
};

export const LOGIC: Readonly<Partial<Record<Value["op"], string>>> = { ...INFIX, and: "&&", or: "||", xor: "!=" };
