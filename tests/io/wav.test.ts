import { ArgumentError, ShapeError } from "brooklet";
import { FormatError, readWav, writeWav } from "brooklet/io";
import { expect, test } from "vitest";
import reference from "../reference/formats.json";
import { failure } from "../support/check.ts";
import { bytesOf, expectArray, gpu, numbersOf } from "./support.ts";

test.each(Object.entries({ ...reference.wav, ...reference.otherWav }))("%s reads as in SciPy", async (name, wav) => {
  const { rate, data } = await readWav(gpu, bytesOf(wav.file));
  expect([rate, data.dtype]).toEqual([wav.rate, wav.dtype]);
  expectArray(data, wav);
  if (name in reference.wav) expect(await writeWav(null, rate, data)).toEqual(bytesOf(wav.file));
});

test("24 bits are written from the high bytes of int32, rounded and without wrapping", async () => {
  const file = await writeWav(null, 8000, Int32Array.of(0x12345680, -256, 2 ** 31 - 1), { bits: 24 });
  expect([...file.subarray(44)]).toEqual([0x57, 0x34, 0x12, 255, 255, 255, 255, 255, 127, 0]);
  expect(numbersOf((await readWav(gpu, file)).data)).toEqual([0x12345700, -256, 2 ** 31 - 256]);
});

test("normalize gives the same floats from every kind of sample", async () => {
  for (const name of ["uint8", "int16", "int32", "float64"]) {
    const { data } = await readWav(gpu, bytesOf(reference.wav[name].file), { normalize: true });
    expect(data.dtype).toBe("float32");
    expectArray(data, reference.wav.float32);
  }
});

test("a header that is open-ended is read, and one that is wrong is refused", async () => {
  const changed = (at, ...bytes) => {
    const file = bytesOf(reference.wav.int16.file);
    file.set(bytes, at);
    return readWav(gpu, file);
  };
  expectArray((await changed(40, 255, 255, 255, 255)).data, reference.wav.int16);
  await failure(() => changed(40, 0), FormatError, /counts no samples/);
  await failure(() => changed(40, 14), FormatError, /cut short: .*needs 14 bytes, but 12 are left/);
  await failure(() => changed(20, 7), FormatError, /compressed \(format 7\)/);
  await failure(() => changed(22, 0), FormatError, /0 channel/);
  await failure(() => changed(0, 73), FormatError, /not a WAV file/);
});

test("an RF64 file has the length of its samples in a chunk of its own", async () => {
  const plain = Buffer.from(bytesOf(reference.wav.int16.file));
  plain.writeInt32LE(-1, 40);
  const sizes = Buffer.from(BigUint64Array.of(96n, 12n, 3n, 0n).buffer).subarray(0, 28);
  const [start, end] = ["RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0", "JUNK\x04\0\0\0more"].map((text) =>
    Buffer.from(text, "latin1"),
  );
  expectArray((await readWav(gpu, Buffer.concat([start, sizes, plain.subarray(12), end]))).data, reference.wav.int16);
});

test("what a WAV file cannot hold is refused", async () => {
  await failure(() => writeWav(null, 8000, gpu.zeros([2, 8000])), ShapeError, /\[frames, channels\]/);
  await failure(() => writeWav(null, 8000, new Uint16Array(2)), ArgumentError, /not uint16/);
  await failure(() => writeWav(null, 0.5, [0]), ArgumentError, /'rate'/);
  await failure(() => writeWav(null, 8000, [0], { bits: 16 }), ArgumentError, /'bits'/);
});
