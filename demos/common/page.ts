// What a demo's optional `page.ts` exports: the parts that need the DOM, and so cannot run in the worker.
import type { Figures } from "./demo.ts";

/** A source that only a page can open, such as a video or the microphone. */
export interface Feed {
  /**
   * Called before each frame, and before the demo starts, where `isFirst` is true. The result is copied to the worker
   * and becomes the setting's value, and `undefined` keeps the last one. The player closes an `ImageBitmap`, so give
   * a new one each time.
   */
  next(isFirst: boolean): unknown;
  pause?(isPaused: boolean): void;
  /** Releases the camera, the microphone or the file. It is called once, and nothing is called after it. */
  close(): void;
}

/** How a file control is opened, in place of its `read`. */
export interface FeedOpener {
  file(files: File[]): Promise<Feed>;
  /** A button that says "Use the camera" and then "Stop the camera", if the `name` is "camera". */
  live?: { name: string; open(): Promise<Feed> };
}

/** What a panel may ask of the player. */
export interface Host {
  /** The controls' current values, other than files. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** Changes a setting, as its control would. */
  set(key: string, value: unknown): void;
  /**
   * Runs one of the simulation's `actions` between two frames. An argument may be a callback.
   * It rejects with an `AbortError` if the visitor switches the back end first, or restarts a demo that is busy with it.
   */
  call<Result>(action: string, ...args: unknown[]): Promise<Result>;
  /** Shows a message just under an element, or with no text clears it. */
  tell(beside: Element, text?: string, kind?: "error" | "success"): void;
  /** Copies text, and says beside the button whether that worked. */
  copy(text: string, button: Element): Promise<void>;
  /** Replaces the kernels' text that the page shows. */
  showSource(text: string): void;
}

/** What a panel wants to hear of. */
export interface Panel {
  /** The visitor has chosen another back end. */
  onSwitch?(): void;
  /** The demo has started, or started again, maybe on another back end. */
  onStart?(): void;
  /** After each frame. The next one does not wait for it. */
  onFrame?(): void;
  onFigures?(figures: Figures): void;
  onPause?(isPaused: boolean): void;
  /** The demo could not start or draw, and waits for a change. */
  onError?(error: Error): void;
}

export interface Page {
  /** By the key of the control. */
  feeds?: Record<string, FeedOpener>;
  /** Adds to the page before the demo starts. `below` is under the picture; a demo that fills `side` lays that out itself. */
  mount?(places: { below: HTMLElement; side: HTMLElement }, host: Host): Panel;
}
