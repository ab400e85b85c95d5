// The module that spread.ts runs on each worker. It is JavaScript because a worker starts without its parent's loaders,
// and Node 20 cannot load TypeScript until tsx is registered.
import { register } from "tsx/esm/api";

register();

const PROGRAMS = { raytracer: () => import("./raytracer/paths.ts"), protein: () => import("./protein/fold.ts") };

export default async function run(gpu, { program, ...item }, index) {
  const { default: work } = await PROGRAMS[program]();
  return work(gpu, item, index);
}
