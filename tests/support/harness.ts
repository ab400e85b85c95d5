// The suite's cases are plain functions of a device, so that the same ones run in Node and in a page.
import { createDevice, DeviceLostError } from "brooklet";
import { assert } from "chai";
import { awaitWorkers, slowTheCaller, withoutWebAssembly } from "./cpu.ts";
import { DEVICES } from "./device-table.ts";
import { TAGS } from "./selection.ts";
import { WEAKNESSES, weakened } from "./weaken.ts";

/** By name: `{ run, tags }`. */
export const cases = new Map();

/**
 * Returns `test(name, tags?, run)`, which adds a case under a heading. `run` gets a device, a way to open more, and the
 * device's name. The tags are those of selection.ts, and the group's go to all its cases.
 */
export function group(heading, groupTags = []) {
  return (name, ...rest) => {
    const [run, own = []] = rest.reverse();
    const tags = [...groupTags, ...own];
    assert.isFalse(cases.has(`${heading}: ${name}`), `two cases are named "${name}"`);
    assert.includeMembers(Object.keys(TAGS), [...new Set(tags)], `the tags of "${name}"`);
    cases.set(`${heading}: ${name}`, { run, tags });
  };
}

/** Gives the function that opens one of the `DEVICES`, with any further options, and asserts that it is that one. */
export function opener(device) {
  const { kind, options, renderer } = DEVICES[device];
  return async (more = {}) => {
    const create = () => createDevice({ ...options, ...more, limits: { ...options.limits, ...more.limits } });
    if (options.threads > 1) slowTheCaller();
    const gpu = await (WEAKNESSES[kind]
      ? weakened(WEAKNESSES[kind], create)
      : renderer === "JavaScript"
        ? withoutWebAssembly(create)
        : create());
    assert.equal(gpu.info.threads, kind ? undefined : (more.threads ?? options.threads));
    assert.equal(gpu.backend, options.backend);
    assert.equal(gpu.info.profile, (kind && more.profile) ?? options.profile ?? "software");
    assert.match(gpu.info.renderer, new RegExp(renderer, "i"));
    return gpu;
  };
}

/** Opens one of the `DEVICES`. If it has workers, they are at work by then. */
export async function openWarm(device) {
  const gpu = await opener(device)();
  if (gpu.info.threads > 1) await awaitWorkers(gpu);
  return gpu;
}

/** Gives the function that runs a case on one of the `DEVICES`. */
export function runner(device) {
  const open = opener(device);
  let shared;
  return async (name) => {
    shared ??= openWarm(device);
    try {
      await cases.get(name).run(await shared, open, device);
    } catch (error) {
      // This case fails. The later ones get a new device, or their failures would bury it.
      if (error instanceof DeviceLostError) shared = undefined;
      throw error;
    }
  };
}
