// Remembers what is wrong with one driver. Each question about it costs a shader and a wait, so it is first answered by
// a guess, and then all the open questions are drawn together.

import { type Experiment, runExperiments, type Trial } from "./experiments.js";

interface Question {
  readonly guess: boolean;
  /** The faults whose answers, or guesses, the experiment was built on. */
  readonly premises: Set<string>;
  experiment?: Experiment;
}

export class Faults {
  /** By the name of each fault: a wrong result that shows it, or "" if the driver is free of it. */
  readonly known = new Map<string, string>();
  readonly #open = new Map<string, Question>();
  #premises = new Set<string>();

  /** With no `trial`, the driver is taken to have no faults. */
  constructor(readonly trial?: Trial) {}

  /** Whether the driver has a fault. Until `settle`, that may be the guess. */
  has(name: string, guess: boolean, design: () => Experiment): boolean {
    if (this.known.has(name) || !this.trial) return Boolean(this.known.get(name));
    this.#premises.add(name);
    let question = this.#open.get(name);
    if (!question) {
      const outer = this.#premises;
      this.#premises = new Set();
      question = { guess, premises: this.#premises };
      this.#open.set(name, question);
      question.experiment = design();
      this.#premises = outer;
    }
    return question.guess;
  }

  /** Answers the open questions, and says whether every guess was right. */
  settle(): boolean {
    const open = [...this.#open];
    this.#open.clear();
    if (!this.trial || open.length === 0) return true;
    const errors = runExperiments(
      this.trial,
      open.map(([, { experiment }]) => experiment as Experiment),
    );
    const wrong = open.filter(([, { guess }], i) => guess !== Boolean(errors[i])).map(([name]) => name);
    for (const [i, [name, { premises }]] of open.entries())
      if (!wrong.some((guessed) => premises.has(guessed))) this.known.set(name, errors[i]);
    return wrong.length === 0;
  }
}
