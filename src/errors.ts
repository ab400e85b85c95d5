/** The base of every error that Brooklet throws on purpose. */
export class BrookletError extends Error {
  override name = "BrookletError";
}

/** A message about one place in a kernel's source. */
export interface Diagnostic {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** What is wrong, without the place. */
  readonly reason: string;
  /** The place, the reason, and the source line with a caret. */
  readonly text: string;
}

/** Kernel source that cannot be compiled. `line` and `column` are those of the first fault. */
export class CompileError extends BrookletError {
  override name = "CompileError";
  readonly file: string;
  readonly line: number;
  readonly column: number;

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map((diagnostic) => diagnostic.text).join("\n"));
    const [{ file, line, column }] = diagnostics;
    this.file = file;
    this.line = line;
    this.column = column;
  }
}

/** A callback of `gpu.trace` that does not describe a kernel. */
export class TraceError extends BrookletError {
  override name = "TraceError";
}

/** An argument of the wrong kind, count or range. */
export class ArgumentError extends BrookletError {
  override name = "ArgumentError";
}

/** Shapes that do not fit each other. */
export class ShapeError extends BrookletError {
  override name = "ShapeError";
}

/** Work that is more than the device can do. */
export class LimitError extends BrookletError {
  override name = "LimitError";
}

/** Data that failed a check on the device: an index out of range, a total that overflowed, or what `check` found. */
export class CheckError extends BrookletError {
  override name = "CheckError";
}

/** A back end that cannot be had on this machine. */
export class BackendError extends BrookletError {
  override name = "BackendError";
}

/** The GPU dropped the device, and its data is gone. */
export class DeviceLostError extends BrookletError {
  override name = "DeviceLostError";
}

/** A stream or device that was used after it was freed. */
export class DisposedError extends BrookletError {
  override name = "DisposedError";
}
