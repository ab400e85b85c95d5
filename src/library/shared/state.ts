import type { Device, Stream } from "brooklet";

/**
 * Runs a job that waits between its steps, which no scope can span. The streams that `make` returns are freed when it
 * ends or fails, so the job overwrites them, and returns a `copyOf` any that it gives away.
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
export const copyOf = <S extends Stream>(stream: S): S => stream.reshape(stream.shape) as S;

/** Stores new contents now, so that the recipe neither grows nor runs twice. */
export const store = (target: Stream, value: Stream): void => void target.write(value.compute());

/** Runs `work` in a scope, and reads the numbers of one element that it gives. */
export function measure(gpu: Device, work: () => Stream[]): Promise<Float32Array> {
  return gpu.scope(() => gpu.stack(work().map((x) => x.astype("float32").reshape([]))).read()) as Promise<Float32Array>;
}
