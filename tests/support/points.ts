// Watches the points that the contexts of this process or page draw.
import { contextPrototypes, intercept } from "./weaken.ts";

const POINTS = 0;
let installed;
let current;

/** Opens a device with a card's profile, and says whether it should scatter by blending. */
export async function openCard(open, limits = {}) {
  installed ??= contextPrototypes(open).then((prototypes) =>
    intercept(prototypes, "drawArrays", (original, mode, _, count) => {
      if (mode === POINTS) current?.counts.push(count);
      if (mode !== POINTS || !current?.isDropping) original();
    }),
  );
  await installed;
  const gpu = await open({ profile: "desktop", limits });
  return { gpu, blends: gpu.backend === "webgl2" && gpu.info.limits.floatBlend };
}

/** Gives the result of `work`, and the points in each draw that it made. With `isDropping`, none reaches the driver. */
export function watchingPoints(work, isDropping = false) {
  const counts = [];
  current = { counts, isDropping };
  try {
    return [work(), counts];
  } finally {
    current = undefined;
  }
}
