import { type Remote, wrap } from "comlink";
import type { Runner } from "./worker.ts";

/** A worker that has owed an answer for this long may never give it. */
const STUCK_MS = 2000;

/** A worker, which can be ended at any moment, even in the middle of a long compilation. */
export class Session {
  readonly #worker = new Worker(new URL("worker.ts", import.meta.url), { type: "module" });
  readonly #runner = wrap<Runner>(this.#worker);
  readonly #waiting = new Set<(reason: Error) => void>();
  #reason?: Error;
  #askedAt = 0;

  constructor() {
    this.#worker.onerror = ({ message }) => this.end(new Error(message ?? "The demo could not be loaded."));
  }

  get hasEnded(): boolean {
    return this.#reason !== undefined;
  }

  get isStuck(): boolean {
    return this.#waiting.size > 0 && performance.now() - this.#askedAt > STUCK_MS;
  }

  /** Sends a request to the worker. It rejects if the session ends before the answer comes. */
  ask<Result>(request: (runner: Remote<Runner>) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#reason) return reject(this.#reason);
      this.#waiting.add(reject);
      this.#askedAt = performance.now();
      request(this.#runner)
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  end(reason: Error = new DOMException("The demo was started afresh.", "AbortError")): void {
    this.#worker.terminate();
    this.#reason ??= reason;
    for (const reject of this.#waiting) reject(reason);
  }
}
