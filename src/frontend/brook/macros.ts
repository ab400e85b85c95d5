import type { Cursor } from "./cursor.js";
import type { Faults } from "./faults.js";
import { Lexer, spell, type Token } from "./lexer.js";
import { LIMITS } from "./limits.js";
import { Fault, fail, failFatally, makeSource } from "./source.js";

interface Macro {
  /** Each parameter's position by name, if the macro is function-like. */
  readonly parameters?: ReadonlyMap<string, number>;
  readonly isVariadic: boolean;
  readonly body: readonly Token[];
  /** Whether its expansion is still being rescanned, during which its own name does not expand. */
  isActive: boolean;
}

/** A copy of a token of a macro's body, located where the macro is used. `spelled` keeps its original place. */
const atMacroUse = (token: Token, { source, offset }: Token, kind = token.kind, text = token.text): Token => ({
  kind,
  text,
  source,
  offset,
  gap: token.gap && " ",
  spelled: token.spelled ?? token,
});

/** C's macros. */
export class Macros {
  readonly defined = new Map<string, Macro>();
  #spent = 0;

  constructor(readonly faults: Faults) {}

  /** `c` is at the name after `#define`. */
  define(c: Cursor): void {
    const { text } = c.word();
    let parameters: Map<string, number> | undefined;
    let isVariadic = false;
    if (!c.peek().gap && c.accept("(")) {
      const names = new Map<string, number>();
      c.list(")", () => {
        const at = isVariadic ? c.unexpected("')'") : c.peek();
        const name = c.sees("...") ? "__VA_ARGS__" : c.word().text;
        if (names.has(name)) fail(at, `'${text}' already has a parameter '${name}'`);
        names.set(name, names.size);
        isVariadic = c.accept("...");
      });
      parameters = names;
    }
    const body = c.rest();
    for (const end of [body[0], body.at(-1)]) if (end?.text === "##") fail(end, "'##' needs a token on each side");
    this.defined.set(text, { parameters, isVariadic, body, isActive: false });
  }

  /** Appends `input` to `output`, with its macros expanded. In an `#if`, the name after `defined` is left alone. */
  expand(input: readonly Token[], output: Token[] = [], isCondition = false, depth = 0): Token[] {
    // A stack, with the next token on top. A `Macro` on it marks the end of that macro's expansion.
    const pending: (Token | Macro)[] = input.toReversed();
    const peek = (): Token | undefined => {
      for (let top = pending.at(-1); top; top = pending.at(-1)) {
        if ("kind" in top) return top;
        top.isActive = false;
        pending.pop();
      }
      return undefined;
    };
    const next = (): Token | undefined => {
      const token = peek();
      pending.pop();
      return token?.kind === "name" && this.defined.get(token.text)?.isActive
        ? { ...token, neverExpands: true }
        : token;
    };
    for (let token = next(); token; token = next()) {
      const macro = token.kind === "name" && !token.neverExpands ? this.defined.get(token.text) : undefined;
      const isShielded = isCondition && output.at(output.at(-1)?.text === "(" ? -2 : -1)?.text === "defined";
      if (!macro || isShielded || (macro.parameters && peek()?.text !== "(")) {
        output.push(token);
        continue;
      }
      if (depth === LIMITS.nesting) failFatally(token, `macros are nested deeper than the limit of ${LIMITS.nesting}`);
      const args = macro.parameters ? this.#arguments(token, macro, next) : [];
      const made: Token[] = args
        ? this.#substitute(token, macro, args, (arg) => this.expand(arg, [], isCondition, depth + 1))
        : [{ ...token, kind: "broken" }];
      if (made[0]) made[0] = { ...made[0], gap: token.gap };
      macro.isActive = true;
      pending.push(macro);
      for (let i = made.length - 1; i >= 0; i--) pending.push(made[i]);
    }
    return output;
  }

  #spend(use: Token, { text }: Token): void {
    this.#spent += 1 + (text.length >> 3);
    if (this.#spent > LIMITS.macroTokens)
      failFatally(
        { ...use, spelled: undefined },
        `macros expand to more than the limit of ${LIMITS.macroTokens} tokens`,
      );
  }

  /** Reads a macro's arguments, from `(` to `)`. If their count is wrong, reports that and returns `undefined`. */
  #arguments(use: Token, { parameters, isVariadic }: Macro, next: () => Token | undefined): Token[][] | undefined {
    const wanted = parameters?.size ?? 0;
    const args: Token[][] = [[]];
    next();
    for (let depth = 0; ; ) {
      const token = next() ?? failFatally(use, `the '(' after the macro '${use.text}' is never closed`);
      this.#spend(use, token);
      if (token.text === "(") depth++;
      if (token.text === ")" && depth-- === 0) break;
      if (token.text === "," && depth === 0 && !(isVariadic && args.length === wanted)) args.push([]);
      else args[args.length - 1].push(token);
    }
    if (isVariadic && args.length === wanted - 1) args.push([]);
    if (args.length === Math.max(wanted, 1) && (wanted > 0 || args[0].length === 0)) return args;
    const count = isVariadic ? `at least ${wanted - 1}` : wanted;
    const reason = `the macro '${use.text}' takes ${count} argument${count === 1 ? "" : "s"}`;
    this.faults.add(new Fault(use, `${reason}, but is given ${args.length}`));
    return undefined;
  }

  #substitute(use: Token, { parameters, body }: Macro, args: Token[][], expand: (arg: Token[]) => Token[]): Token[] {
    const made: Token[] = [];
    const expanded = new Map<Token[], Token[]>();
    const argumentAt = (i: number): Token[] | undefined => parameters && args[parameters.get(body[i]?.text) ?? -1];
    let hasLeft = false;
    for (let i = 0; i < body.length; i++) {
      const isPasted = body[i].text === "##";
      const token = body[isPasted ? ++i : i];
      const arg = argumentAt(i);
      let tokens = [atMacroUse(token, use)];
      if (token.text === "#" && argumentAt(i + 1)) {
        const words = argumentAt(++i) as Token[];
        tokens = [atMacroUse(token, use, "string", `"${spell(words).replace(/["\\]/g, "\\$&")}"`)];
      } else if (arg && (isPasted || body[i + 1]?.text === "##")) tokens = arg;
      else if (arg) {
        tokens = expanded.get(arg) ?? expand(arg);
        expanded.set(arg, tokens);
      }
      this.#spend(use, token);
      const start = made.length;
      for (const part of tokens) {
        if (arg || part.kind === "string") this.#spend(use, part);
        made.push(part);
      }
      if (arg && tokens[0]) made[start] = { ...tokens[0], gap: token.gap && " " };
      if (isPasted && hasLeft && tokens[0]) this.#paste(use, made, start - 1);
      hasLeft = tokens.length > 0 || (isPasted && hasLeft);
    }
    return made;
  }

  /** `##`. Two tokens that do not form a valid one stay apart, as host code written for Microsoft's C expects. */
  #paste(use: Token, tokens: Token[], at: number): void {
    const [left, right] = [tokens[at], tokens[at + 1]];
    const text = left.text + right.text;
    const [joined] = (!/^\/[*/]/.test(text) && new Lexer(makeSource("", text)).line()) || [];
    this.#spend(use, { ...left, text });
    if (joined?.text === text) tokens.splice(at, 2, { ...left, kind: joined.kind, text, neverExpands: false });
  }
}
