export const latin1 = (bytes: Uint8Array, start: number, end: number): string =>
  Array.from(bytes.subarray(start, end), (byte) => String.fromCharCode(byte)).join("");

type Numbers<T> = (new (buffer: ArrayBuffer) => T) & { readonly BYTES_PER_ELEMENT: number };

/** A copy of the first `count` numbers of `bytes`, which need not be aligned. */
export function numbersAt<T>(Stored: Numbers<T>, bytes: Uint8Array, count: number, isBigEndian: boolean): T {
  const size = Stored.BYTES_PER_ELEMENT;
  const copy = new Uint8Array(bytes.subarray(0, count * size));
  // With a size that is a power of two, the xor mirrors a byte's place within its number.
  if (isBigEndian) for (let i = 0; i < copy.length; i++) copy[i] = bytes[i ^ (size - 1)];
  return new Stored(copy.buffer);
}

export function concatenate(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
