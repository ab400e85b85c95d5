// PNG, TIFF and .npy files straight from their specifications, so that the libraries under test do not check themselves.
import { crc32, deflateSync, inflateSync } from "node:zlib";
import sharp from "sharp";
import { expect } from "vitest";

export function uint32(number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes;
}

function chunk([name, data]) {
  const body = Buffer.concat([Buffer.from(name), Buffer.from(data)]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

const COLOUR_TYPES = { grey: 0, rgb: 2, palette: 3, greyAlpha: 4, rgba: 6 };

/** `rows` hold the samples, and `chunks` any others by name. */
export function png(kind, width, rows, { depth = 8, chunks = {} } = {}) {
  const header = [...uint32(width), ...uint32(rows.length), depth, COLOUR_TYPES[kind], 0, 0, 0];
  const lines = rows.flatMap((row) => [0, ...(depth === 16 ? row.flatMap((v) => [v >> 8, v & 255]) : row)]);
  const all = { IHDR: header, ...chunks, IDAT: deflateSync(Buffer.from(lines)), IEND: [] };
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...Object.entries(all).map(chunk)]);
}

/** An image's format, its shape and its samples as stored. */
export async function readImage(bytes) {
  const { format, height, width, channels, depth, space } = await sharp(bytes).metadata();
  if (depth === "ushort") {
    const deep = await sharp(bytes).toColourspace(space).raw({ depth }).toBuffer();
    return { format, shape: [height, width, channels], values: [...new Uint16Array(new Uint8Array(deep).buffer)] };
  }
  const raw = sharp(bytes).toColourspace(channels < 3 ? "b-w" : "srgb");
  const data = await (channels === 2 ? raw.toColourspace("srgb") : raw).raw().toBuffer();
  const values = channels === 2 ? [...data].filter((_, i) => i % 4 >= 2) : [...data];
  return { format, shape: [height, width, channels], values };
}

/** TIFF's SampleFormat is 1, 2 or 3 for these. */
const SAMPLE_FORMATS = ["Uint", "Int", "Float"];

/** One row, little-endian and not compressed. */
export function tiff(samples, channels = 1) {
  const format = SAMPLE_FORMATS.findIndex((name) => samples.constructor.name.startsWith(name)) + 1;
  const [width, bits, photometric] = [samples.length / channels, 8 * samples.BYTES_PER_ELEMENT, channels === 3 ? 2 : 1];
  const tags = {
    256: width,
    257: 1,
    258: bits,
    262: photometric,
    273: 8,
    277: channels,
    279: samples.byteLength,
    339: format,
  };
  const entries = Object.entries(tags).flatMap(([tag, value]) => [tag, 3, 1, 0, value, 0]);
  const parts = [[0x4949, 42, 8 + samples.byteLength, 0], samples, [entries.length / 6, ...entries, 0, 0]];
  return Buffer.concat(parts.map((part) => Buffer.from(part.buffer ?? Uint16Array.from(part).buffer)));
}

/** The samples of a little-endian TIFF of one deflated strip. */
export function readTiff(bytes) {
  const [start, tags] = [bytes.readUInt32LE(4), { 339: 1 }];
  for (let at = start + 2, left = bytes.readUInt16LE(start); left > 0; left--, at += 12)
    tags[bytes.readUInt16LE(at)] = bytes.readUInt16LE(
      bytes.readUInt32LE(at + 4) > 2 ? bytes.readUInt32LE(at + 8) : at + 8,
    );
  const { buffer } = new Uint8Array(inflateSync(bytes.subarray(tags[273], tags[273] + tags[279])));
  return new globalThis[`${SAMPLE_FORMATS[tags[339] - 1]}${tags[258]}Array`](buffer);
}

/** A file as `numpy.save` writes it. */
export function npy(descr, shape, array, order = "C") {
  const sizes = shape.length === 1 ? `${shape},` : shape.join(", ");
  const dict = `{'descr': '${descr}', 'fortran_order': ${order === "F" ? "True" : "False"}, 'shape': (${sizes}), }`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${dict.padEnd(117)}\n`, "latin1"),
    Buffer.from(array.buffer),
  ]);
}

const ARRAYS = {
  f2: Uint16Array,
  f8: Float64Array,
  f4: Float32Array,
  i4: Int32Array,
  u4: Uint32Array,
  u1: Uint8Array,
  b1: Uint8Array,
};

export function readNpy(bytes) {
  expect(bytes.toString("latin1", 0, 8)).toBe("\x93NUMPY\x01\x00");
  const start = 10 + bytes.readUInt16LE(8);
  const header = /^\{'descr':'[<|](\w+)','fortran_order':False,'shape':\((.*)\),?\}\n$/;
  const [, dtype, sizes] = header.exec(bytes.toString("latin1", 10, start).replaceAll(" ", ""));
  const values = [...new ARRAYS[dtype](new Uint8Array(bytes.subarray(start)).buffer)];
  return { dtype, shape: sizes.split(",").filter(Boolean).map(Number), values };
}
