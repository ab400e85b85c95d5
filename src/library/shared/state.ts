import type { Device, Stream } from "brooklet";

/**
 * Runs an asynchronous job. The streams that `make` returns are freed when it ends or
 * fails. So the job updates them in place, and returns a `cloneHandle` of any that the caller is to keep.
 */
export async function withState<State extends Record<string, Stream>, T>(
  gpu: Device,
  make: () => State,
  run: (state: State) => Promise<T>,
): Promise<T> {
  const state = gpu.scope(make);
  try {
    return await run(state);
  } finally {
    for (const stream of Object.values(state)) stream.dispose();
  }
}

/** Another handle to the same numbers. No data moves, and writing or freeing one leaves the other. */
export const cloneHandle = <S extends Stream>(stream: S): S => stream.reshape(stream.shape) as S;

/**
 * Overwrites `target` with `value`, computed now,
 * so that a lazy expression neither grows with each iteration nor runs twice.
 */
export const store = (target: Stream, value: Stream): void => void target.write(value.compute());

/** Runs `work` in a scope, and reads back the one-element streams that it returns, in a single transfer. */
export function readScalars(gpu: Device, work: () => Stream[]): Promise<Float32Array> {
  return gpu.scope(() => gpu.stack(work().map((x) => x.astype("float32").reshape([]))).read()) as Promise<Float32Array>;
}
