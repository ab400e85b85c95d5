// One worker, as its pool sees it.

import type { BackendName } from "brooklet";
import { type Channel, spawn } from "#spawn";
import { WorkerError } from "../../library/shared/errors.js";
import type { Speed } from "../scheduler/load-balance.js";
import { errorOf, type HostStream, type Identity, type Task, type TaskResult } from "../scheduler/protocol.js";
import type { Reply, Request, Slot } from "../workers/execute.js";

export class WorkerHandle {
  identity!: Identity;
  elements = 0;
  ms = 0;
  isDead = false;
  /** Its measured speed for each `Job.key`. */
  readonly rates = new Map<string, Speed>();
  readonly #channel: Channel;
  readonly #holds = new Set<string>();
  readonly #onExit: (cause: string) => void;
  #waiting?: { resolve(reply: Reply): void; reject(error: Error): void };

  constructor(
    readonly kind: BackendName | "gpu",
    readonly slot: Slot,
    onDeath: () => void,
  ) {
    this.#onExit = (cause) => {
      if (this.isDead) return;
      this.isDead = true;
      this.#waiting?.reject(new WorkerError(cause));
      onDeath();
    };
    this.#channel = spawn(kind !== "cpu", (reply) => this.#waiting?.resolve(reply as Reply), this.#onExit);
  }

  async open(): Promise<void> {
    const reply = await this.#ask({ open: this.kind, slot: this.slot });
    if ("failure" in reply) throw errorOf(reply.failure);
    this.identity = (reply as { identity: Identity }).identity;
  }

  /** Rejects with a `WorkerError` if the worker dies. */
  async run(task: Task, shared: ReadonlyMap<string, HostStream>): Promise<TaskResult> {
    const share = new Map([...shared].filter(([name]) => !this.#holds.has(name)));
    for (const name of share.keys()) this.#holds.add(name);
    const outcome = (await this.#ask({ task, share })) as TaskResult;
    // The worker may have failed before it uploaded all the shared streams, so they are sent again next time.
    if ("failure" in outcome) this.forget([...share.keys()]);
    return outcome;
  }

  forget(names: readonly string[]): void {
    const forget = names.filter((name) => this.#holds.delete(name));
    if (forget.length > 0 && !this.isDead) this.#channel.send({ forget });
  }

  /** Kills it, and counts it as dead at once, since one that is stuck in a driver may take long to go. */
  abandon(cause: string): void {
    this.#onExit(cause);
    this.kill();
  }

  kill(): Promise<void> {
    return this.#channel.kill();
  }

  async #ask(request: Request): Promise<Reply> {
    // The worker holds the process open only during a request, so that an idle pool lets a program exit.
    this.#channel.setAwaited(true);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting = { resolve, reject };
        this.#channel.send(request);
      });
    } finally {
      this.#waiting = undefined;
      this.#channel.setAwaited(false);
    }
  }
}
