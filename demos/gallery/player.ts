// Drives a demo's worker. One loop does everything in turn, so a change never meets a frame half done.
import { proxy } from "comlink";
import type { Controls, Progress, Settings } from "../common/demo.ts";
import type { Feed } from "../common/page.ts";
import type { Gesture } from "./pointer.ts";
import { Session } from "./session.ts";
import type { Description, Input, Started, Status } from "./worker.ts";

const STATUS_MS = 400;
/** The frame time on show is the median of this many. */
const TIMED_FRAMES = 15;
/** A context that is lost this often with no picture between is not opened again. */
const MOST_LOSSES = 3;

/** Where a setting's value comes from. */
export type Source = Input & { feed?: Feed };

interface Change {
  source: Source;
  resolve(wasApplied: boolean): void;
  reject(error: Error): void;
}

export interface PlayerView {
  /** Called once, before the demo starts. Gives the settings to start with. */
  onLoad(description: Description): Promise<Settings>;
  onOpen(backend: string, label: string): void;
  onStart(started: Started): void;
  onPicture(picture: ImageBitmap): void;
  onStatus(status: Status, frameMs: number): void;
  /** With no text, the wait is over. */
  onProgress(text?: string, fraction?: number): void;
  onError(error: Error): void;
}

/** Whether an error is the end of the worker or its context, rather than the fault of one request. */
const isInterruption = ({ name }: Error): boolean => name === "AbortError" || name === "DeviceLostError";

export class Player {
  readonly #name: string;
  readonly #view: PlayerView;
  /** A key of `BACKENDS`. With none, the best is taken. */
  #backend?: string;
  #session?: Session;
  #controls?: Controls;
  /** What the worker has accepted, to be given again to the next one. */
  readonly #sources = new Map<string, Source>();
  readonly #changes = new Map<string, Change>();
  readonly #calls: ((session: Session) => Promise<void>)[] = [];
  readonly #gestures: Gesture[] = [];
  #isPaused = false;
  #needsStart = true;
  #needsFrame = true;
  /** After an error it waits for a change. */
  #hasFailed = false;
  #losses = 0;
  #times: number[] = [];
  #statusDue = 0;

  constructor(name: string, backend: string | undefined, view: PlayerView) {
    this.#name = name;
    this.#backend = backend;
    this.#view = view;
  }

  get isPaused(): boolean {
    return this.#isPaused;
  }

  set isPaused(isPaused: boolean) {
    this.#isPaused = isPaused;
    for (const { feed } of this.#sources.values()) feed?.pause?.(isPaused);
  }

  switchTo(backend: string): void {
    this.#backend = backend;
    const session = this.#session;
    session?.end();
    // These were meant for the old back end, and the ended session rejects them.
    if (session) for (const call of this.#calls.splice(0)) call(session);
    this.restart();
  }

  restart(): void {
    this.#needsStart = true;
    this.#hasFailed = false;
    this.#losses = 0;
  }

  /** Gives false if a later change of the same setting came first, and rejects if the demo refuses this one. */
  change(key: string, source: Source): Promise<boolean> {
    const overtaken = this.#changes.get(key);
    overtaken?.source.feed?.close();
    overtaken?.resolve(false);
    if (this.#hasFailed) this.restart();
    return new Promise((resolve, reject) => this.#changes.set(key, { source, resolve, reject }));
  }

  /** Closes a setting's feed at once, however busy the worker is, and goes back to the default. */
  reset(key: string): Promise<boolean> {
    this.#sources.get(key)?.feed?.close();
    this.#sources.delete(key);
    return this.change(key, {});
  }

  gesture(gesture: Gesture): void {
    if (!this.#hasFailed) this.#gestures.push(gesture);
  }

  call<Result>(action: string, args: unknown[]): Promise<Result> {
    const sent = args.map((arg) => (typeof arg === "function" ? proxy(arg) : arg));
    return new Promise((resolve, reject) => {
      const request = (session: Session) => session.ask((runner) => runner.call(action, ...sent) as Promise<Result>);
      this.#calls.push((session) => request(session).then(resolve, reject));
    });
  }

  async run(): Promise<never> {
    for (;;) {
      try {
        if (!this.#hasFailed) await this.#turn();
      } catch (error) {
        this.#recover(error as Error);
      }
      while (this.#session && (this.#hasFailed || !this.#session.hasEnded) && this.#calls.length > 0)
        await this.#calls.shift()?.(this.#session);
      await new Promise(requestAnimationFrame);
    }
  }

  #recover(error: Error): void {
    if (error.name === "AbortError" && this.#session?.hasEnded) return;
    if (error.name === "DeviceLostError") {
      this.#session?.end(error);
      if (++this.#losses < MOST_LOSSES) return;
    }
    this.#hasFailed = true;
    this.#view.onProgress();
    this.#view.onError(error);
  }

  async #turn(): Promise<void> {
    const session = this.#session?.hasEnded === false ? this.#session : await this.#open();
    for (const [key, change] of [...this.#changes]) await this.#apply(session, key, change);
    if (this.#needsStart) {
      this.#view.onProgress("Starting…");
      this.#started(await session.ask((runner) => runner.start()));
    }
    if (!this.#isPaused || this.#needsFrame || this.#gestures.length > 0) await this.#draw(session);
  }

  async #open(): Promise<Session> {
    const session = new Session();
    this.#session = session;
    this.#needsStart = true;
    this.#view.onProgress("Loading…");
    try {
      const progress: Progress = (text, fraction) => this.#view.onProgress(text, fraction);
      const description = await session.ask((runner) => runner.load(this.#name, proxy(progress)));
      if (!this.#controls) {
        for (const [key, value] of Object.entries(await this.#view.onLoad(description)))
          this.#sources.set(key, { value });
        this.#controls = description.controls;
      }
      const { backend, label } = await session.ask((runner) => runner.open(this.#backend));
      this.#view.onOpen(backend, label);
      for (const [key, source] of this.#sources) await this.#send(session, key, source, false);
      return session;
    } catch (error) {
      session.end(error as Error);
      throw error;
    }
  }

  async #send(session: Session, key: string, { value, files, feed }: Source, restarts: boolean): Promise<void> {
    if (files) this.#view.onProgress(`Reading ${files.map(({ name }) => name).join(" and ")}…`);
    else if (restarts) this.#view.onProgress("Starting…");
    const input = feed ? { value: await feed.next(true) } : { value, files };
    const started = await session.ask((runner) => runner.change(key, input, restarts));
    if (started) this.#started(started);
  }

  async #apply(session: Session, key: string, change: Change): Promise<void> {
    if (this.#changes.get(key) !== change) return;
    this.#changes.delete(key);
    const { source, resolve, reject } = change;
    try {
      // With no simulation running there is nothing to fall back on, so all changes go in before the next start.
      await this.#send(session, key, source, !this.#needsStart && this.#controls?.[key].restarts === true);
      this.#sources.get(key)?.feed?.close();
      this.#sources.set(key, source);
      source.feed?.pause?.(this.#isPaused);
      this.#needsFrame = true;
      resolve(true);
    } catch (caught) {
      const error = caught as Error;
      const isRetried = isInterruption(error) && !this.#changes.has(key);
      if (isRetried) this.#changes.set(key, change);
      else source.feed?.close();
      if (!isInterruption(error)) {
        this.#view.onProgress();
        return reject(error);
      }
      if (!isRetried) resolve(false);
      throw error;
    }
  }

  #started(started: Started): void {
    this.#needsStart = false;
    this.#needsFrame = true;
    this.#times = [];
    this.#view.onStart(started);
  }

  async #draw(session: Session): Promise<void> {
    const isChanged = this.#needsFrame;
    if (isChanged) this.#view.onProgress("Compiling and drawing…");
    const fed: Settings = {};
    for (const [key, { feed }] of this.#sources) {
      const value = await feed?.next(false);
      if (value !== undefined) fed[key] = value;
    }
    const gestures = this.#gestures.splice(0);
    const { picture, ms } = await session.ask((runner) => runner.frame(fed, gestures));
    this.#needsFrame = false;
    this.#losses = 0;
    this.#times = [...this.#times, ms].slice(-TIMED_FRAMES);
    this.#view.onPicture(picture);
    const isAsked = isChanged || this.#isPaused || gestures.some(({ kind }) => kind === "click");
    if (isAsked || performance.now() >= this.#statusDue) {
      const status = await session.ask((runner) => runner.status());
      this.#statusDue = performance.now() + STATUS_MS;
      this.#view.onStatus(status, this.#times.toSorted((a, b) => a - b)[this.#times.length >> 1]);
    }
    this.#view.onProgress();
  }
}
