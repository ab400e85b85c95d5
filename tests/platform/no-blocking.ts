// The page's half of no-blocking.test.ts, which spies on the calls that a device makes of its context.
import { createDevice, DeviceLostError, LimitError } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same } from "../support/check.ts";

const MB = 2 ** 20;
const SOURCE = `
  kernel void plus(float a, float x<>, out float r<>) { r = x + a; }
  kernel void wave(float x<>, out float r<>) { r = sin(x) / sqrt(x) + exp(-x); }
  kernel void repeat(int n, float x<>, out float r<>) { for (int i = 0; i < n; i++) r = max(r, x) + 1; }`;

/** A device, with its context, the calls that it has made and the sizes of its live buffers. */
async function spied({ isShared, ...options } = {}) {
  const s = { calls: [], buffers: new Map(), mostBytes: 0, overrides: {} };
  const watch = (gl) => {
    const { getParameter } = gl;
    const bound = () => getParameter.call(gl, gl.PIXEL_PACK_BUFFER_BINDING);
    for (const name in gl) {
      const method = gl[name];
      if (typeof method !== "function") continue;
      gl[name] = (...args) => {
        const original = () => method.apply(gl, args);
        const result = s.overrides[name] ? s.overrides[name](original, ...args) : original();
        s.calls.push({ name, args, result });
        if (name === "bufferData") s.buffers.set(bound(), args[1]);
        if (name === "deleteBuffer") s.buffers.delete(args[0]);
        s.mostBytes = Math.max(
          s.mostBytes,
          [...s.buffers.values()].reduce((a, b) => a + b, 0),
        );
        return result;
      };
    }
    s.gl = gl;
    return gl;
  };
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (...args) {
    return watch(getContext.apply(this, args));
  };
  const context = isShared ? document.createElement("canvas").getContext("webgl2") : undefined;
  s.gpu = await createDevice({ context, ...options });
  HTMLCanvasElement.prototype.getContext = getContext;
  s.count = (name) => s.calls.filter((call) => call.name === name).length;
  return Object.assign(s, s.gpu.compile(SOURCE));
}

/** Runs `work`, in which texels may go only to a buffer, and be fetched only after a later fence has passed. */
async function neverWaiting(s, work) {
  s.calls.length = 0;
  const result = await work();
  const { gl } = s;
  const [unfenced, fences, ready] = [new Set(), new Map(), new Set()];
  let bound;
  for (const { name, args, result } of s.calls) {
    assert.notInclude(["finish", "clientWaitSync"], name);
    if (name === "bindBuffer" && args[0] === gl.PIXEL_PACK_BUFFER) bound = args[1];
    if (name === "readPixels") {
      assert.isNumber(args[6], "texels were read straight into an array");
      unfenced.add(bound);
      ready.delete(bound);
    }
    if (name === "fenceSync") {
      fences.set(result, [...unfenced]);
      unfenced.clear();
    }
    if (name === "getSyncParameter" && result === gl.SIGNALED)
      for (const buffer of fences.get(args[0])) ready.add(buffer);
    if (name === "getBufferSubData") assert.isTrue(ready.has(bound), "a buffer was fetched before its fence");
  }
  return result;
}

async function everyKind(options) {
  const s = await spied(options);
  const { gpu, gl, plus, repeat } = s;
  const own = options.isShared ? gl.createBuffer() : null;
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, own);
  const host = range(40_001, (i) => i % 999);
  const tiled = range(2 ** 12);
  const kinds = [
    [plus(1, [1, 2]), [2, 3]],
    [plus(0, host), host],
    // A loop with no bound gives a status, and this tile a stack.
    [repeat(3, [1]), [4]],
    [plus.tile([1, 32])(0, tiled), tiled],
    ...["int16", "float64"].map((dtype) => [gpu.stream(host, null, dtype), host]),
  ];
  for (const [stream, right] of kinds) {
    const pending = neverWaiting(s, () => stream.read());
    assert.strictEqual(gl.getParameter(gl.PIXEL_PACK_BUFFER_BINDING), own);
    same(await pending, right);
    assert.isAbove(s.count("getBufferSubData"), 0);
    assert.strictEqual(gl.getParameter(gl.PIXEL_PACK_BUFFER_BINDING), own);
  }
  const all = await neverWaiting(s, () => Promise.all(kinds.map(([stream]) => stream.read())));
  for (const [i, values] of all.entries()) same(values, kinds[i][1]);
  await neverWaiting(s, () => Promise.all(kinds.map(([stream]) => stream.read())));
  assert.equal(s.count("createBuffer"), 0, "the buffers were not reused");
  const pending = kinds[3][0].read().catch(String);
  gpu.dispose();
  assert.match(await pending, /^DisposedError/);
  assert.equal(s.buffers.size, 0);
}

/** A rasteriser's profile reads a stream this long in one piece. */
async function bounded() {
  const s = await spied({ profile: "desktop" });
  const host = new Uint32Array(10 * MB + 3).map((_, i) => i);
  const x = s.gpu.stream(host);
  const all = await neverWaiting(s, () => Promise.all(range(3, () => x.read())));
  for (const values of all) assert.isTrue(values.length === host.length && values.every((value, i) => value === i));
  assert.isAtMost(s.mostBytes, 64 * MB);
  s.gpu.dispose();
}

async function droppedCopies() {
  const s = await spied();
  const [a, b] = [s.gpu.stream([1, 2]), s.gpu.stream([3, 4])];
  same(await a.read(), [1, 2]);
  same(await b.read(), [3, 4]);
  // The pooled buffers still hold the last read.
  s.overrides.readPixels = () => {};
  await failure(() => a.read(), LimitError, /dropped/);
  let dropped = 0;
  s.overrides.readPixels = (original) => dropped++ < 2 || original();
  same(await a.read(), [1, 2]);
  s.gpu.dispose();
}

async function lostWhileFetching() {
  const s = await spied();
  const control = s.gl.getExtension("WEBGL_lose_context");
  s.overrides.getBufferSubData = () => s.gl.isContextLost() || control.loseContext();
  await failure(() => s.plus(1, [1]).read(), DeviceLostError, /context was lost/);
  s.gpu.dispose();
}

/** With `isParallel`, each link seems to take 20 ms. Otherwise the context lacks the extension. */
async function prepares(isParallel, isShared) {
  const s = await spied({ isShared });
  const { gl } = s;
  const COMPLETION_STATUS_KHR = 0x91b1;
  const started = new Map();
  let passedFences = 0;
  const isDone = (program) => {
    const { at = -Infinity, fences = -1 } = started.get(program) ?? {};
    return isParallel ? performance.now() > at + 20 : passedFences > fences;
  };
  s.overrides = {
    getExtension: (original, name) => (name === "KHR_parallel_shader_compile" && !isParallel ? null : original()),
    linkProgram(original, program) {
      started.set(program, { at: performance.now(), fences: passedFences });
      original();
    },
    deleteSync(original) {
      passedFences++;
      original();
    },
    getProgramParameter(original, program, name) {
      if (name === COMPLETION_STATUS_KHR) return isDone(program) && original();
      assert.isTrue(isDone(program), "a program was asked about while it linked");
      return original();
    },
  };
  const x = s.gpu.stream([1, 4]);
  await neverWaiting(s, () => s.wave.prepare(x));
  assert.isAbove(s.count("linkProgram"), 0);
  await neverWaiting(s, () => s.repeat.prepare(3, x));
  if (isShared) assert.isNull(gl.getParameter(gl.CURRENT_PROGRAM));
  const [waved, repeated] = await neverWaiting(s, () => Promise.all([s.wave(x).read(), s.repeat(3, x).read()]));
  assert.equal(s.count("linkProgram") + s.count("getProgramParameter"), 0);
  close(waved, [Math.sin(1) + Math.exp(-1), Math.sin(4) / 2 + Math.exp(-4)], 1e-6);
  same(repeated, [4, 7]);
  s.gpu.dispose();
}

async function refusedLink() {
  const s = await spied();
  s.overrides.getProgramParameter = (original, _, name) => name !== s.gl.LINK_STATUS && original();
  await failure(() => s.plus.prepare(1, [1]), LimitError, /'plus' is more than this GPU can compile/);
  s.overrides = {};
  same(s.plus(1, [1]), [2]);
  s.gpu.dispose();
}

/** Gives the links and the vertex shaders up to a first result. */
async function firstResult() {
  const s = await spied();
  same(await s.plus(1, [1]).read(), [2]);
  s.gpu.dispose();
  const vertex = s.calls.filter(({ name, args }) => name === "createShader" && args[0] === s.gl.VERTEX_SHADER);
  assert.equal(s.count("deleteShader"), s.count("createShader"));
  return { links: s.count("linkProgram"), vertexShaders: vertex.length };
}

globalThis.cases = { everyKind, bounded, droppedCopies, lostWhileFetching, prepares, refusedLink, firstResult };
