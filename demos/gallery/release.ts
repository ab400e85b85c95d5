/** Frees a value that is a video's frame, which can be megabytes. The page and the worker each have a copy. */
export function release(value: unknown): void {
  if (value instanceof ImageBitmap) value.close();
}
