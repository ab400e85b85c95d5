import { CompileError } from "../../errors.js";
import { LIMITS } from "./limits.js";
import { describeSite, diagnose, Fault, refuse, type Source } from "./source.js";

/** Thrown to give up on something that depends on an error, so that it causes no second one. */
export const REPORTED = Symbol("reported");

/** The errors of one compilation. */
export class Faults {
  /** The files, in the order that they ended: an included one comes before the one that names it. */
  readonly files: Source[] = [];
  /** How many attempts have failed. */
  count = 0;
  readonly #found = new Map<string, Fault>();
  #held?: Fault[];

  add(fault: Fault): void {
    const key = `${describeSite(fault.site)} ${fault.reason}`;
    if (this.#found.size === LIMITS.errors && !this.#found.has(key))
      refuse(fault.site, `there are more than ${LIMITS.errors} errors; the rest are not shown`);
    this.#found.set(key, fault);
    this.count++;
  }

  /** The result of `work`, or nothing if it fails. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error === REPORTED) this.count++;
      else if (!(error instanceof Fault) || error.isFatal) throw error;
      else if (this.#held) this.#held.push(error);
      else this.add(error);
      return undefined;
    }
  }

  /** Like `attempt`, but its first failure is handed back and none is reported. */
  hold<T>(work: () => T): [result: T | undefined, fault: Fault | undefined] {
    const { count } = this;
    const held: Fault[] = [];
    this.#held = held;
    const result = this.attempt(work);
    this.#held = undefined;
    if (held.length > 0) this.count = count;
    return [result, held[0]];
  }

  /** Maps every item, even after one fails. */
  all<Item, T extends object>(items: readonly Item[], work: (item: Item, i: number) => T): T[] {
    const results = items.map((item, i) => this.attempt(() => work(item, i)));
    if (results.includes(undefined)) throw REPORTED;
    return results as T[];
  }

  /** The result of `work`, or a `CompileError` with every error that it found, in the order of the source. */
  check<T>(work: () => T): T {
    const last: Fault[] = [];
    try {
      const result = this.attempt(work);
      if (this.#found.size === 0) return result as T;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      last.push(error);
    }
    const rank = ({ site }: Fault): number => this.files.findIndex(({ text }) => text === site.source.text);
    const faults = [...this.#found.values()].sort((a, b) => rank(a) - rank(b) || a.site.offset - b.site.offset);
    throw new CompileError([...faults, ...last].map(({ site, reason }) => diagnose(site, reason)));
  }
}
