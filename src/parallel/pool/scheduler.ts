// Hands out the parts of jobs to this machine's workers, and replaces workers that die.

import { type BackendName, DisposedError } from "brooklet";
import { resolveModule } from "#spawn";
import { WorkerError } from "../../library/shared/errors.js";
import { isSmall, nextPartRows, updateSpeed } from "../scheduler/load-balance.js";
import { errorOf, type Job, partEnd, type Scheduler, type WorkerStats } from "../scheduler/protocol.js";
import type { Slot } from "../workers/execute.js";
import { WorkerHandle } from "./worker-handle.js";

interface Part {
  readonly start: number;
  readonly end: number;
  deaths: number;
  isDone: boolean;
  /** The workers that are running it, each with its start time. */
  readonly runners: Map<WorkerHandle, number>;
}

interface Run {
  readonly job: Job;
  /** The parts that have been started and are not done. */
  readonly parts: Set<Part>;
  /** The workers that are on it, even on a part that another has finished. */
  readonly busy: Set<WorkerHandle>;
  next: number;
  done: number;
  onRows(done: number): void;
  end(error?: unknown): void;
}

/** After this many workers have died on one part, the part is taken to be the cause, and its job fails. */
const MAX_DEATHS = 3;
/** How often an idle worker looks for a part that is late. */
const WATCH_MS = 20;
/** How long a worker may go on with a part of a failed or aborted job. Replacing it costs its compiled kernels. */
const GRACE_MS = 1000;

export class PoolScheduler implements Scheduler {
  readonly #workers: WorkerHandle[] = [];
  readonly #idle = new Set<WorkerHandle>();
  readonly #retired: WorkerStats[] = [];
  readonly #runs = new Set<Run>();
  /** Set once the pool is disposed: the error that every later call fails with. */
  #closed?: Error;
  #watch?: ReturnType<typeof setTimeout>;
  /** Called for each part whose result is accepted. */
  onPart?: (job: Job, worker: WorkerHandle, ms: number, hasCompiled: boolean) => void;

  /** Unless `forgets` is false, workers drop a job's shared streams when it ends. */
  constructor(readonly forgets = true) {}

  get maxInFlight(): number {
    return 2 * this.#workers.length;
  }

  nameOf = resolveModule;

  async open(kinds: readonly (BackendName | "gpu")[]): Promise<this> {
    const gpus = kinds.filter((kind) => kind !== "cpu").length;
    try {
      await Promise.all(kinds.map((kind, index) => this.#startWorker(kind, { index, gpus })));
      return this;
    } catch (error) {
      await this.dispose();
      throw error;
    }
  }

  stats(): WorkerStats[] {
    const live = this.#workers.filter(({ identity }) => identity);
    return [...live.map(({ identity, elements, ms }) => ({ ...identity, elements, ms })), ...this.#retired];
  }

  run(job: Job, onRows: (done: number) => void, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      signal?.throwIfAborted();
      const abort = (): void => run.end(signal?.reason);
      const end = (error?: unknown): void => {
        if (!this.#runs.delete(run)) return;
        signal?.removeEventListener("abort", abort);
        if (this.forgets) this.forget([...job.shared.keys()]);
        if (error === undefined) resolve();
        else reject(error);
        if (error !== undefined) this.#reclaim(run);
      };
      const run: Run = { job, parts: new Set(), busy: new Set(), next: 0, done: 0, onRows, end };
      signal?.addEventListener("abort", abort);
      this.#runs.add(run);
      this.#dispatch();
    });
  }

  forget(names: readonly string[]): void {
    for (const worker of this.#workers) worker.forget(names);
  }

  async dispose(error: Error = new DisposedError("the pool has been disposed")): Promise<void> {
    this.#closed ??= error;
    clearTimeout(this.#watch);
    for (const run of this.#runs) run.end(error);
    await Promise.all(this.#workers.map((worker) => worker.kill()));
  }

  /** Frees the workers of a job that nobody waits for. A kernel cannot be interrupted, so they are replaced. */
  #reclaim({ busy }: Run): void {
    if (this.#closed || busy.size === 0) return;
    const timer = setTimeout(() => {
      for (const worker of busy) worker.abandon("its job had ended");
    }, GRACE_MS);
    // A page's timer is a number.
    timer.unref?.();
  }

  async #startWorker(kind: BackendName | "gpu", slot: Slot): Promise<void> {
    const worker: WorkerHandle = new WorkerHandle(kind, slot, () => worker.identity && this.#replace(worker));
    this.#workers.push(worker);
    try {
      await worker.open();
    } catch (error) {
      this.#workers.splice(this.#workers.indexOf(worker), 1);
      await worker.kill();
      throw error;
    }
    this.#idle.add(worker);
    this.#dispatch();
  }

  #replace(worker: WorkerHandle): void {
    if (this.#closed) return;
    const { identity, elements, ms, kind, slot } = worker;
    this.#idle.delete(worker);
    this.#workers.splice(this.#workers.indexOf(worker), 1);
    if (elements > 0) this.#retired.push({ ...identity, elements, ms });
    this.#startWorker(kind, slot).catch((cause: Error) => {
      if (this.#workers.length === 0)
        this.dispose(new WorkerError(`the last worker died, and none can take its place: ${cause.message}`));
      else this.#dispatch();
    });
  }

  #dispatch(): void {
    clearTimeout(this.#watch);
    for (const run of this.#runs) {
      const rateOf = ({ rates }: WorkerHandle): number => rates.get(run.job.key)?.rate ?? 0;
      for (const worker of [...this.#idle].sort((a, b) => rateOf(b) - rateOf(a))) {
        const part = this.#partFor(worker, run);
        if (part) this.#work(worker, run, part);
      }
    }
    if (this.#idle.size > 0 && this.#runs.size > 0) this.#watch = setTimeout(() => this.#dispatch(), WATCH_MS);
  }

  #partFor(worker: WorkerHandle, run: Run): Part | undefined {
    const { job, parts, next } = run;
    const orphan = [...parts].find(({ runners }) => runners.size === 0);
    if (orphan) return orphan;
    const [own, ...all] = [worker, ...this.#workers].map(({ rates }) => rates.get(job.key));
    if (next < job.rows) {
      const wanted = next === 0 && isSmall(job, all) ? job.rows : nextPartRows(job, job.rows - next, own, all);
      if (wanted === 0 && parts.size > 0) return undefined;
      const part = { start: next, end: partEnd(job, next, wanted), deaths: 0, isDone: false, runners: new Map() };
      run.next = part.end;
      parts.add(part);
      return part;
    }
    // A part that has taken far longer than this worker would need is run again, and the first to finish counts.
    const isLate = ({ start, end, runners }: Part): boolean => {
      const needs = ((end - start) * job.rowElements) / (own?.rate ?? 0);
      const [[runner, since]] = runners;
      const expected = ((end - start) * job.rowElements) / (runner.rates.get(job.key)?.rate ?? Infinity);
      return runners.size === 1 && performance.now() - since > 2 * Math.max(needs, expected) + WATCH_MS;
    };
    return job.isPure ? [...parts].find(isLate) : undefined;
  }

  async #work(worker: WorkerHandle, run: Run, part: Part): Promise<void> {
    const { job } = run;
    const [{ start, end }, since] = [part, performance.now()];
    this.#idle.delete(worker);
    part.runners.set(worker, since);
    run.busy.add(worker);
    try {
      const outcome = await worker.run(job.taskFor(start, end), job.shared);
      if ("failure" in outcome) {
        if (outcome.failure.name !== "DeviceLostError") throw errorOf(outcome.failure);
        worker.abandon(outcome.failure.message);
        throw new WorkerError(outcome.failure.message);
      }
      const [elements, { value, ms, hasCompiled }] = [(end - start) * job.rowElements, outcome];
      worker.rates.set(
        job.key,
        updateSpeed(worker.rates.get(job.key), elements, performance.now() - since, hasCompiled),
      );
      if (!part.isDone && this.#runs.has(run)) {
        part.isDone = true;
        run.parts.delete(part);
        worker.elements += elements;
        worker.ms += ms;
        this.onPart?.(job, worker, ms, hasCompiled);
        job.accept(start, end, value);
        run.done += end - start;
        run.onRows(run.done);
        if (run.done === job.rows) run.end();
      }
    } catch (error) {
      const cause = `${MAX_DEATHS} workers died on one part of this job; the last: ${(error as Error)?.message}`;
      if (!worker.isDead) run.end(error);
      else if (++part.deaths >= MAX_DEATHS && !part.isDone) run.end(new WorkerError(cause));
    }
    part.runners.delete(worker);
    run.busy.delete(worker);
    if (!worker.isDead) this.#idle.add(worker);
    if (!this.#closed) this.#dispatch();
  }
}
