// The player's order of events, with a worker whose every answer can be held back or made to fail.
import { expose } from "comlink";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { Player } from "../../demos/gallery/player.ts";

const CONTROLS = { size: { value: 1, restarts: true }, model: { accept: "*", restarts: true } };
const until = (condition) => vi.waitUntil(condition, { interval: 1, timeout: 2000 });
const failure = (message, name = "Error") => Object.assign(new Error(message), { name });
const fails = (message, name) => () => Promise.reject(failure(message, name));

class Bitmap {
  isOpen = true;
  close() {
    this.isOpen = false;
  }
}

const feedOf = (next = () => "live") => ({ next: vi.fn(next), close: vi.fn() });

/** Runs a player. A function in `hooks` runs before the worker's method of that name. */
function play(hooks = {}) {
  const seen = { workers: [], starts: [], pictures: 0 };
  function runnerOf() {
    const settings = {};
    async function start() {
      await hooks.start?.(settings);
      seen.starts.push({ ...settings });
      return {};
    }
    return {
      load(_, progress) {
        seen.report = progress;
        return { controls: CONTROLS };
      },
      open: async (backend) => (await hooks.open?.(backend)) ?? { backend },
      start,
      async change(key, { value }, restarts) {
        const old = settings[key];
        settings[key] = value;
        try {
          return restarts ? await start() : undefined;
        } catch (error) {
          settings[key] = old;
          throw error;
        }
      },
      frame: async () => (await hooks.frame?.()) ?? {},
      status: () => ({}),
      call: async (action) => (await hooks.call?.()) ?? action,
    };
  }
  function Worker() {
    const { port1, port2 } = new MessageChannel();
    expose(runnerOf(), port2);
    seen.workers.push(port1);
    return Object.assign(port1, { terminate: () => port1.close() });
  }
  vi.stubGlobal("Worker", Worker);
  vi.stubGlobal("ImageBitmap", Bitmap);
  vi.stubGlobal("requestAnimationFrame", (next) => seen.isOver || setTimeout(next));
  const player = new Player("demo", "webgl2", {
    onLoad: async () => ({ size: 1 }),
    onOpen: (backend) => Object.assign(seen, { backend }),
    onStart: () => Object.assign(seen, { error: undefined }),
    onPicture: () => seen.pictures++,
    onStatus() {},
    onProgress: (progress) => void Object.assign(seen, { progress }),
    onError: ({ message }) => Object.assign(seen, { error: message }),
  });
  player.run();
  onTestFinished(() => {
    seen.isOver = true;
    for (const port of seen.workers) port.close();
  });
  /** Holds the next call of a method. Gives, once that has come, the functions that let it go on or fail. */
  const hold = (method) =>
    new Promise((held) => {
      hooks[method] = () => {
        delete hooks[method];
        return new Promise((resolve, reject) => held({ resolve, reject }));
      };
    });
  return { player, seen, hooks, hold };
}

afterEach(() => vi.useRealTimers());

test("a change made during a start that then fails is tried", async () => {
  const { player, seen, hold } = play();
  const start = await hold("start");
  const change = player.change("size", { value: 2 });
  start.reject(failure("too large"));
  await until(() => seen.pictures > 0);
  expect([await change, seen.starts, seen.error]).toEqual([true, [{ size: 2 }], undefined]);
});

test("on a back end that cannot open, a camera is refused and released, and a value waits for the next", async () => {
  const { player, seen } = play({ open: (backend) => (backend === "cpu" ? undefined : fails("no WebGL2")()) });
  await until(() => seen.error);
  const camera = feedOf();
  const size = player.change("size", { value: 2 });
  const refusal = player.change("model", { feed: camera }).catch(({ message }) => message);
  await until(() => camera.close.mock.calls.length > 0);
  expect(await refusal).toBe("no WebGL2");
  await expect(player.call("act", [])).rejects.toThrow("no WebGL2");
  player.switchTo("cpu");
  await until(() => seen.pictures > 0);
  expect([await size, seen.starts, camera.close.mock.calls.length]).toEqual([true, [{ size: 2 }], 1]);
});

test("a bad file that is chosen during a switch is refused, and the demo starts without it", async () => {
  const { player, seen } = play({ start: ({ model }) => model === "bad" && fails("damaged")() });
  await until(() => seen.pictures > 0);
  player.switchTo("cpu");
  await expect(player.change("model", { feed: feedOf(() => "bad") })).rejects.toThrow("damaged");
  await until(() => seen.starts.length === 2);
  expect([seen.backend, seen.starts[1], seen.error]).toEqual(["cpu", { size: 1 }, undefined]);
});

test("a camera with which the demo is still starting stops at once, and is not used again", async () => {
  const { player, seen, hold } = play();
  await until(() => seen.pictures > 0);
  const camera = feedOf();
  const change = player.change("model", { feed: camera });
  const start = await hold("start");
  const reset = player.reset("model");
  expect(camera.close).toHaveBeenCalledOnce();
  start.resolve();
  expect([await change, await reset, seen.starts.at(-1).model]).toEqual([false, true, undefined]);
  expect(camera.close).toHaveBeenCalledOnce();
  expect(camera.next).toHaveBeenCalledOnce();
});

test("going back to the sample holds, though a bad file follows at once", async () => {
  const { player, seen } = play({ start: ({ model }) => model === "bad" && fails("damaged")() });
  await player.change("model", { feed: feedOf() });
  await until(() => seen.pictures > 0);
  player.reset("model");
  await expect(player.change("model", { feed: feedOf(() => "bad") })).rejects.toThrow("damaged");
  expect(seen.starts.map(({ model }) => model)).toEqual(["live", undefined]);
});

test("a switch ends the calls of the old back end, and takes a change under way to the new one", async () => {
  const { player, seen, hold } = play();
  await until(() => seen.pictures > 0);
  const camera = feedOf();
  const change = player.change("model", { feed: camera });
  await hold("start");
  const early = player.call("early", []).catch(({ name }) => name);
  player.switchTo("cpu");
  expect([await early, await player.call("late", []), await change]).toEqual(["AbortError", "late", true]);
  expect([seen.backend, seen.starts.at(-1).model, camera.close.mock.calls]).toEqual(["cpu", "live", []]);
});

test("a video's frames are closed once the worker has its copies", async () => {
  const { player } = play();
  const video = feedOf(() => new Bitmap());
  await player.change("model", { feed: video });
  await until(() => video.next.mock.calls.length > 3);
  expect(video.next.mock.results.slice(0, 3).map(({ value }) => value.isOpen)).toEqual([false, false, false]);
});

test("progress that arrives after its work is done does not stay on show", async () => {
  const { player, seen } = play();
  player.isPaused = true;
  await until(() => seen.pictures > 0 && !seen.progress);
  await seen.report("Reading", 1);
  await until(() => !seen.progress);
  expect(seen.pictures).toBe(1);
});

test("an error of the worker between two frames is shown", async () => {
  const { player, seen } = play();
  player.isPaused = true;
  await until(() => seen.pictures > 0 && !seen.progress);
  seen.workers[0].onerror({ message: "out of memory" });
  player.isPaused = false;
  await until(() => seen.error);
  expect([seen.error, seen.workers.length]).toEqual(["out of memory", 1]);
});

test("a context that is lost again and again is given up, until Restart", async () => {
  const { player, seen, hooks } = play({ frame: fails("lost", "DeviceLostError") });
  await until(() => seen.error);
  expect([seen.error, seen.workers.length, seen.progress]).toEqual(["lost", 3, undefined]);
  delete hooks.frame;
  player.restart();
  await until(() => seen.pictures > 0);
  expect(seen.error).toBeUndefined();
});

test("Restart keeps a worker that answers, and replaces one that is stuck in a frame", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const { player, seen, hold } = play();
  const frame = await hold("frame");
  player.restart();
  frame.resolve();
  await hold("frame");
  expect([seen.starts.length, seen.workers.length]).toEqual([2, 1]);
  vi.advanceTimersByTime(5000);
  player.restart();
  await until(() => seen.starts.length === 3);
  expect([seen.workers.length, seen.error]).toEqual([2, undefined]);
});
