import type { Shape } from "../../base/shape.js";
import { CheckError } from "../../errors.js";
import type { Report } from "../../ir/core/kernel.js";
import { formatField } from "./format.js";

/** Collects what one run of a kernel reports. */
export class Reporter {
  /** The first case of each fault, and how often it came. */
  readonly #faults = new Map<Report, { readonly text: string; count: number }>();
  /** Printed text that has no line end yet, since the console takes whole lines. */
  #unfinished = "";

  constructor(
    readonly reports: readonly Report[],
    readonly shape: Shape,
  ) {}

  readonly report = (number: number, element: number, values: readonly (number | boolean)[]): void => {
    const report = this.reports[number];
    const known = this.#faults.get(report);
    if (known) {
      known.count++;
      return;
    }
    const text = report.describe(values.map(Number), this.#positionOf(element), formatField);
    if (report.isFault) this.#faults.set(report, { text, count: 1 });
    else this.#print(text);
  };

  /** Throws if a check failed. */
  finish(): void {
    if (this.#unfinished) this.#print("\n");
    const texts = [...this.#faults.values()].map(({ text, count }) =>
      count > 1 ? text.replace("\n", ` (${count} times in all)\n`) : text,
    );
    if (texts.length > 0) throw new CheckError(texts.join("\n"));
  }

  #print(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() as string;
    for (const line of lines) console.log(line);
  }

  #positionOf(element: number): number[] {
    let rest = element;
    const indices = this.shape.toReversed().map((size) => {
      const index = rest % size;
      rest = (rest - index) / size;
      return index;
    });
    return indices.reverse();
  }
}
