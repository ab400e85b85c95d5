// Part of the CommonJS build, where these take the place of the globals of the same names. Jest runs that build in a
// sandbox whose globals may be missing (as under jsdom), faked (as timers may be) or copies (as `process` is).
import { runInThisContext } from "node:vm";

/** Node's own global object, outside any sandbox. */
const outer = runInThisContext("globalThis");

// The GL driver reads the real environment, which a change to Jest's copy of `process.env` would not reach.
export const { process, crypto, performance, queueMicrotask, structuredClone } = outer;
export const { setTimeout, clearTimeout, setInterval, clearInterval } = outer;
export const { TextDecoder, TextEncoder, Blob, Response } = outer;
export const { ReadableStream, WritableStream, TransformStream, CompressionStream, DecompressionStream } = outer;

/** For the right of `instanceof`. What Node's own modules return, such as a Buffer, has the outer realm's class. */
export const inEitherRealm = (name) => ({
  [Symbol.hasInstance]: (value) => value instanceof globalThis[name] || value instanceof outer[name],
});
