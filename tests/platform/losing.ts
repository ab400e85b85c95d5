// Loses a page's context in the middle of a pipeline.
import { createDevice, DeviceLostError } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../support/check.ts";

const SOURCE = `
  kernel void wave(float x<>, out float r<>) { r = tanh(x); }
  kernel void odd(float x<>, vout[1] float v<>) { v = x; if (fmod(x, 2) == 1) push(v); }`;
const N = 20_000;

/** Each step checks what it reads. Between them they probe, compile, upload, set data aside, and trade pictures. */
const STEPS = [
  (s) => Object.assign(s, s.gpu.compile(SOURCE), { x: s.gpu.stream(range(N, (i) => i + 1)) }),
  async (s) =>
    close(
      await s.wave(s.x).read(),
      range(N, (i) => Math.tanh(i + 1)),
      1e-5,
    ),
  (s) => same(s.odd([1, 2, 3]), [1, 3]),
  async (s) => {
    const held = s.gpu.stream([0, 1]);
    const { downloadedBytes } = s.gpu.stats();
    s.old = range(80, (i) => {
      const lazy = held.add(1);
      held.write([i + 1, 1]);
      return lazy;
    });
    await s.gpu.finish();
    assert.isAbove(s.gpu.stats().downloadedBytes, downloadedBytes, "nothing was set aside");
  },
  (s) => same(s.old[1], [2, 2]),
  async (s) => {
    const reads = await Promise.allSettled([s.x.read(), s.x.read()]);
    for (const { value, reason } of reads)
      reason
        ? assert.instanceOf(reason, DeviceLostError)
        : same(
            value,
            range(N, (i) => i + 1),
          );
    await s.gpu.finish();
  },
  (s) => {
    const pixels = s.gpu.image(new ImageData(Uint8ClampedArray.of(9, 8, 7, 255), 1));
    s.gpu.show(pixels, new OffscreenCanvas(1, 1));
    same(s.gpu.fromTexture(pixels.texture()), [9, 8, 7, 255]);
  },
];

/** Counts the calls of a context by name, and loses it just before the one that `trap` names. */
function watch(gl) {
  const control = gl.getExtension("WEBGL_lose_context");
  const watcher = { control, counts: {}, trap: [] };
  for (const name in gl) {
    const method = gl[name];
    if (typeof method !== "function") continue;
    gl[name] = (...args) => {
      watcher.counts[name] = (watcher.counts[name] ?? 0) + 1;
      if (name === watcher.trap[0] && watcher.counts[name] === watcher.trap[1]) control.loseContext();
      return method.apply(gl, args);
    };
  }
  return watcher;
}

async function ownDevice(options, prepare) {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (...args) {
    return prepare(getContext.apply(this, args));
  };
  try {
    return await createDevice(options);
  } finally {
    HTMLCanvasElement.prototype.getContext = getContext;
  }
}

/** These are always among the points: a compile, an upload, a read and a wait. */
const MOMENTS = ["linkProgram", "texSubImage2D", "readPixels", "drawArrays", "flush"];

/** Gives how many of the losses fell during createDevice. */
export async function loseAtRandom(backend, limits, isShared, seed, rounds) {
  const random = seeded(seed);
  // Memory is short, so that data is set aside.
  const options = { limits, maxBytes: 2 ** 22 };
  const canvas = new OffscreenCanvas(1, 1);
  const context = isShared ? canvas.getContext(backend.replace("1", "")) : undefined;
  let watcher = context && watch(context);
  async function pipeline(trap, s = {}) {
    const arm = (gl) => {
      if (!isShared) watcher = watch(gl);
      Object.assign(watcher, { counts: {}, trap });
      return gl;
    };
    try {
      s.gpu = await (isShared
        ? createDevice({ context: arm(context), ...options })
        : ownDevice({ backend, ...options }, arm));
      for (const step of STEPS) await step(s);
      assert.isEmpty(trap.length && watcher.counts[trap[0]] < trap[1] ? trap : [], "the trap was not reached");
    } catch (error) {
      if (trap.length === 0 || !(error instanceof DeviceLostError)) throw new Error(`lost at ${trap}: ${error.stack}`);
    }
    return s;
  }
  const whole = await pipeline([]);
  const counts = { ...watcher.counts };
  whole.gpu.dispose();
  // How often a fence is polled, and so whether the context is lost, is asked, varies.
  const names = Object.keys(counts).filter((name) => !/getSyncParameter|isContextLost/.test(name));
  let early = 0;
  for (const round of range(rounds)) {
    const name = MOMENTS[round] ?? random.pick(names);
    const trap =
      round === rounds - 1 ? ["checkFramebufferStatus", 2] : [name, random.int(1, Math.ceil(0.9 * counts[name]))];
    const event = (name) => new Promise((resolve) => canvas.addEventListener(name, resolve, { once: true }));
    const [lost, restored] = [event("webglcontextlost"), event("webglcontextrestored")];
    const { gpu, x, old } = await pipeline(trap);
    const requireGone = async () => {
      const uses = [
        () => gpu.zeros([1]).read(),
        () => gpu.finish(),
        x?.read.bind(x),
        x?.readSync.bind(x),
        old?.[0].read.bind(old[0]),
      ];
      for (const use of gpu ? uses : []) if (use) await failure(use, DeviceLostError, /context was lost/);
    };
    await requireGone();
    if (gpu) assert.instanceOf(await gpu.lost, DeviceLostError);
    else early++;
    if (isShared) {
      await failure(() => createDevice({ context }), DeviceLostError, /once the context is restored/);
      if (!gpu) await lost.then(() => new Promise((resolve) => setTimeout(resolve)));
      watcher.control.restoreContext();
      await restored;
      await requireGone();
    }
    gpu?.dispose();
    if (isShared) assert.equal(context.getError(), context.NO_ERROR);
  }
  (await pipeline([])).gpu.dispose();
  return early;
}

/** Reads in a loop that never yields, until something else kills the GPU's process. */
export async function readUntilLost(backend) {
  const gpu = await createDevice({ backend });
  const x = gpu.stream([1, 2]).add(1);
  same(x, [2, 3]);
  console.log("reading");
  await failure(
    () => {
      for (const start = Date.now(); Date.now() - start < 20_000; ) same(x, [2, 3]);
    },
    DeviceLostError,
    /context was lost/,
  );
  await gpu.lost;
}
