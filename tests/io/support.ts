import { createDevice } from "brooklet";
import { afterAll, expect } from "vitest";

export const gpu = await createDevice({ backend: "cpu" });
afterAll(() => gpu.dispose());

export const bytesOf = (base64) => new Uint8Array(Buffer.from(base64, "base64"));
export const textOf = (bytes) => Buffer.from(bytes).toString();
export const numbersOf = (stream) => [...stream.readSync()];

/** A stream has the shape and the numbers that NumPy has. */
export function expectArray(stream, { shape, values }) {
  expect(stream.shape).toEqual(shape);
  expect(numbersOf(stream)).toEqual(values ? values.split(" ").map(Number) : []);
}
