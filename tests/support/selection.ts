// Which of the suite's cases run on which device, and in which run. It all follows from the cases' tags.
import { DEVICES } from "./device-table.ts";

export const TAGS = {
  smoke: "Runs on every device.",
  core: "Checks something that can differ between devices, so it runs on each kind and on each of Chromium's drivers.",
  "core-webgl2": "The same for WebGL2 alone, since it is slow to compile where integers are emulated.",
  slow: "Takes more than about a second, so `npm test` leaves it to `test:slow`.",
  "slow-on-gpu": "The same, but quick on the CPU back end, which compiles no shaders.",
  thorough: "Adds little on a GPU to what other cases check there, so CI runs it on the CPU back end alone.",
};

/** The least tag that a case needs to run on a device outside `test:full`. The two main devices run all. */
function tagsWanted(device) {
  const { kind, driver, options } = DEVICES[device];
  if (options.profile === "mobile" || device === "cpu-javascript") return ["smoke"];
  if (device === "cpu-threads") return ["smoke", "core", "core-webgl2"];
  // A browser's threads run the same modules as its one thread does.
  if (!kind && driver && options.threads === 1) return [];
  if (!driver && !options.profile && (!kind || kind === "webgl2")) return undefined;
  if (driver && (kind !== "webgl2" || driver === "firefox")) return ["smoke"];
  return ["smoke", "core", ...(kind === "webgl2" ? ["core-webgl2"] : [])];
}

/**
 * The first run that has a case on a device. "quick" is `npm test`. `test:slow` has "slow" and "slow-webgl", of which
 * CI has time for the first alone.
 */
export function runOf(device, tags) {
  const { kind, driver } = DEVICES[device];
  if (kind && tags.includes("thorough")) return "full";
  const wanted = tagsWanted(device);
  if (wanted && !wanted.some((tag) => tags.includes(tag))) return "full";
  const isSlowDevice =
    device === "cpu-javascript" ||
    (driver && (kind !== "webgl2" || (driver === "swiftshader" && !tags.includes("smoke"))));
  const isSlowHere = kind && tags.includes("slow-on-gpu") && (wanted || !tags.includes("core"));
  if (isSlowDevice || isSlowHere || tags.includes("slow")) return kind ? "slow-webgl" : "slow";
  // Each core case is quick, but all of them on every kind of device are not.
  return wanted && !tags.includes("smoke") ? "slow" : "quick";
}
