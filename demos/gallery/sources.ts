// Where each setting's value comes from, and the changes that wait for the worker. It closes every feed, once.
import type { Feed } from "../common/page.ts";
import type { Input } from "./worker.ts";

export type Source = Input & { feed?: Feed };

interface Change {
  key: string;
  source: Source;
  resolve(wasApplied: boolean): void;
  reject(error: Error): void;
}

/** Whether a source is a file or a feed of the visitor's, rather than a plain value. */
export const isOwn = ({ files, feed }: Source): boolean => files !== undefined || feed !== undefined;

const DEFAULT: Source = {};

export class Sources {
  /** What the worker has accepted, to be given again to the next one. */
  readonly accepted = new Map<string, Source>();
  /** In order. A change stays here until the worker has answered, so one that is interrupted is sent again. */
  readonly #changes = new Set<Change>();
  #sending?: Change;
  #isPaused = false;

  pause(isPaused: boolean): void {
    this.#isPaused = isPaused;
    for (const { feed } of this.accepted.values()) feed?.pause?.(isPaused);
  }

  change(key: string, source: Source): Promise<boolean> {
    // A return to the default is never overtaken, since the demo may refuse what follows it.
    for (const old of this.#changes)
      if (old.key === key && old !== this.#sending && old.source !== DEFAULT) this.#drop(old);
    return new Promise((resolve, reject) => this.#changes.add({ key, source, resolve, reject }));
  }

  reset(key: string): Promise<boolean> {
    this.accepted.get(key)?.feed?.close();
    this.accepted.delete(key);
    for (const old of this.#changes) if (old.key === key) this.#drop(old);
    return this.change(key, DEFAULT);
  }

  /** Sends the changes that wait. `send` gives the demo's refusal, if any, and throws if it is interrupted. */
  async sendChanges(send: (key: string, source: Source) => Promise<Error | undefined>): Promise<void> {
    for (const change of [...this.#changes]) {
      if (!this.#changes.has(change)) continue;
      this.#sending = change;
      const refusal = await send(change.key, change.source).finally(() => {
        this.#sending = undefined;
      });
      if (refusal) this.#drop(change, refusal);
      else this.#accept(change);
    }
  }

  /** Refuses the files and feeds that wait, so that no camera stays on for a demo that cannot run. */
  refuseOwn(error: Error): void {
    for (const change of this.#changes) if (isOwn(change.source)) this.#drop(change, error);
  }

  #accept(change: Change): void {
    if (!this.#changes.delete(change)) return;
    this.accepted.get(change.key)?.feed?.close();
    this.accepted.set(change.key, change.source);
    change.source.feed?.pause?.(this.#isPaused);
    change.resolve(true);
  }

  #drop(change: Change, error?: Error): void {
    if (!this.#changes.delete(change)) return;
    change.source.feed?.close();
    if (error) change.reject(error);
    else change.resolve(false);
  }
}
