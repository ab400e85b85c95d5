// Drives a demo's worker. One loop does everything in turn, so a change never meets a frame half done.
import { proxy } from "comlink";
import type { Controls, Progress, Settings } from "../common/demo.ts";
import type { Gesture } from "./pointer.ts";
import { release } from "./release.ts";
import { Session } from "./session.ts";
import { isOwn, type Source, Sources } from "./sources.ts";
import type { Description, Started, Status } from "./worker.ts";

const STATUS_MS = 400;
/** The frame time on show is the median of this many. */
const TIMED_FRAMES = 15;
/** A context that is lost this often with no picture between is not opened again. */
const MOST_LOSSES = 3;

export interface PlayerView {
  /** Called once, before the demo starts. Gives the settings to start with. */
  onLoad(description: Description): Promise<Settings>;
  onOpen(backend: string, label: string): void;
  onStart(started: Started): void;
  onPicture(picture: ImageBitmap): void;
  /** There is no frame time until a second frame has been drawn. */
  onStatus(status: Status, frameMs?: number): void;
  /** With no text, the wait is over. */
  onProgress(text?: string, fraction?: number): void;
  onError(error: Error): void;
}

export class Player {
  readonly #name: string;
  readonly #view: PlayerView;
  /** A key of `BACKENDS`. With none, the best is taken. */
  #backend?: string;
  #session!: Session;
  #controls?: Controls;
  readonly #sources = new Sources();
  readonly #calls: ((session: Session) => Promise<void>)[] = [];
  readonly #gestures: Gesture[] = [];
  #isPaused = false;
  #needsSession = true;
  #needsStart = true;
  #needsFrame = true;
  /** After an error it waits for the visitor to change something. */
  #hasFailed = false;
  /** Whether they have done so since this turn began. */
  #hasNews = false;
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
    this.#sources.pause(isPaused);
  }

  switchTo(backend: string): void {
    this.#backend = backend;
    this.#abandonSession();
    this.#wake();
  }

  restart(): void {
    if (this.#session.isStuck) this.#abandonSession();
    this.#needsStart = true;
    this.#wake();
  }

  /** Gives false if a later change of the same setting came first, and rejects if the demo refuses this one. */
  change(key: string, source: Source): Promise<boolean> {
    this.#wake();
    return this.#sources.change(key, source);
  }

  /** Closes a setting's feeds at once, however busy the worker is, and goes back to the default. */
  reset(key: string): Promise<boolean> {
    this.#wake();
    return this.#sources.reset(key);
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

  /** Call this before any other method. */
  async run(): Promise<never> {
    for (;;) {
      if (!this.#hasFailed) await this.#turn().catch((error) => this.#recover(error));
      this.#view.onProgress();
      // Calls wait for a new session if one is coming. Otherwise an ended session rejects them.
      while (this.#calls.length > 0 && (this.#hasFailed || !this.#needsSession))
        await this.#calls.shift()?.(this.#session);
      await new Promise(requestAnimationFrame);
    }
  }

  #wake(): void {
    this.#hasFailed = false;
    this.#hasNews = true;
    this.#losses = 0;
  }

  #abandonSession(): void {
    this.#session.end();
    this.#needsSession = true;
    // These were meant for the ended session, which rejects them.
    for (const call of this.#calls.splice(0)) call(this.#session);
  }

  #recover(error: Error): void {
    // The visitor has abandoned the session, which is what cut the turn short.
    if (this.#needsSession) return;
    const isLost = error.name === "DeviceLostError";
    if (isLost) this.#session.end(error);
    this.#needsSession = this.#session.hasEnded;
    this.#needsStart = true;
    if (isLost && ++this.#losses < MOST_LOSSES) return;
    this.#hasFailed = !this.#hasNews;
    if (this.#hasFailed) this.#sources.refuseOwn(error);
    this.#view.onError(error);
  }

  async #turn(): Promise<void> {
    this.#hasNews = false;
    if (this.#needsSession) await this.#open();
    await this.#sources.sendChanges((key, source) => this.#apply(key, source));
    if (this.#needsStart) {
      this.#view.onProgress("Starting…");
      this.#started(await this.#session.ask((runner) => runner.start()));
    }
    if (!this.#isPaused || this.#needsFrame || this.#gestures.length > 0) await this.#draw();
  }

  async #open(): Promise<void> {
    const session = new Session();
    this.#session = session;
    this.#needsSession = false;
    this.#needsStart = true;
    this.#view.onProgress("Loading…");
    try {
      const progress: Progress = (text, fraction) => this.#view.onProgress(text, fraction);
      const description = await session.ask((runner) => runner.load(this.#name, proxy(progress)));
      if (!this.#controls) {
        const settings = await this.#view.onLoad(description);
        for (const [key, value] of Object.entries(settings)) this.#sources.accepted.set(key, { value });
        this.#controls = description.controls;
      }
      const { backend, label } = await session.ask((runner) => runner.open(this.#backend));
      this.#view.onOpen(backend, label);
      for (const [key, source] of this.#sources.accepted) await this.#send(key, source, false);
    } catch (error) {
      session.end(error as Error);
      throw error;
    }
  }

  /** Gives the demo's refusal of a change, if it refuses. */
  async #apply(key: string, source: Source): Promise<Error | undefined> {
    // A plain value can wait for a start that is due, but only starting shows whether a file will do.
    const restarts = this.#controls?.[key].restarts === true && (!this.#needsStart || isOwn(source));
    try {
      await this.#send(key, source, restarts);
      this.#needsFrame = true;
      return undefined;
    } catch (error) {
      if (this.#session.hasEnded || (error as Error).name === "DeviceLostError") throw error;
      return error as Error;
    }
  }

  async #send(key: string, { value, files, feed }: Source, restarts: boolean): Promise<void> {
    if (files) this.#view.onProgress(`Reading ${files.map(({ name }) => name).join(" and ")}…`);
    else if (restarts) this.#view.onProgress("Starting…");
    const input = feed ? { value: await feed.next(true) } : { value, files };
    const answer = this.#session.ask((runner) => runner.change(key, input, restarts));
    const started = await answer.finally(() => release(input.value));
    if (started) this.#started(started);
  }

  #started(started: Started): void {
    this.#needsStart = false;
    this.#needsFrame = true;
    this.#times = [];
    this.#view.onStart(started);
  }

  async #draw(): Promise<void> {
    const isChanged = this.#needsFrame;
    if (isChanged) this.#view.onProgress("Compiling and drawing…");
    const fed: Settings = {};
    for (const [key, { feed }] of this.#sources.accepted) {
      const value = await feed?.next(false);
      if (value !== undefined) fed[key] = value;
    }
    const gestures = this.#gestures.splice(0);
    const answer = this.#session.ask((runner) => runner.frame(fed, gestures));
    const { picture, ms } = await answer.finally(() => Object.values(fed).forEach(release));
    this.#needsFrame = false;
    this.#losses = 0;
    // The first frame after a change may have had to compile kernels.
    if (!isChanged) this.#times = [...this.#times, ms].slice(-TIMED_FRAMES);
    this.#view.onPicture(picture);
    const isAsked = isChanged || this.#isPaused || gestures.some(({ kind }) => kind === "click");
    if (isAsked || performance.now() >= this.#statusDue) {
      const status = await this.#session.ask((runner) => runner.status());
      this.#statusDue = performance.now() + STATUS_MS;
      this.#view.onStatus(status, this.#times.toSorted((a, b) => a - b)[this.#times.length >> 1]);
    }
  }
}
