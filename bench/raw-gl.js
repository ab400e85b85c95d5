import { rawGl as plainGl } from "brooklet/benchmark";

/** The package's helpers for hand-written shaders, and one more that enters them in a race. */
export function rawGl(gl) {
  const raw = plainGl(gl);
  return {
    ...raw,
    /** A contender that reads the target which `start` returns. */
    contender(start, textures, finish = (data) => data) {
      const ends = { sync: (target) => finish(raw.read(target)), resident: raw.wait };
      return { name: "GLSL", start, ends, dispose: () => raw.free(textures) };
    },
  };
}
