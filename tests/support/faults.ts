// Makes the drivers of this process or page fail on request, in the ways that ANGLE on Metal does.
import { contextPrototypes, intercept } from "./weaken.ts";

const INVALID_OPERATION = 0x502;
const TRIANGLES = 4;

/** What to do with each draw: nothing for a good one, or `"drop"` or `"reject"`. It is given `draw`, below. */
let fateOf = () => {};
let installed;
const errors = new WeakMap();
/** By context: its framebuffer, viewport and layers. */
const states = new WeakMap();
const stateOf = (gl) => states.get(gl) ?? states.set(gl, { layers: 0 }).get(gl);

/** Only the contexts that are made after this can fail. */
export function installFaults(warmUp) {
  installed ??= contextPrototypes(warmUp).then((prototypes) => {
    const noting = (name, note) =>
      intercept(prototypes, name, function (original, ...args) {
        note(stateOf(this), ...args);
        return original();
      });
    noting("viewport", (state, _, bottom, columns, rows) => Object.assign(state, { bottom, texels: columns * rows }));
    noting("bindFramebuffer", (state, _, framebuffer) => Object.assign(state, { framebuffer }));
    noting("framebufferTextureLayer", (state, _, point, __, ___, layer) => {
      if (point > 0x8ce0 && layer > 0) state.layers++;
    });
    noting("flush", (state) => fateOf({ ...state, isFlush: true }));
    intercept(prototypes, "drawArrays", function (original, mode) {
      const draw = { ...stateOf(this) };
      stateOf(this).layers = 0;
      const fate = mode === TRIANGLES && fateOf(draw);
      if (fate === "reject") errors.set(this, INVALID_OPERATION);
      else if (fate !== "drop") original();
    });
    intercept(prototypes, "getError", function (original) {
      const error = errors.get(this);
      errors.delete(this);
      return error ?? original();
    });
  });
  return installed;
}

/** Runs `work`, to its end if it is asynchronous, while `fate` decides what becomes of each draw. */
export async function failing(fate, work) {
  fateOf = fate;
  try {
    return await work();
  } finally {
    fateOf = () => {};
  }
}

/** Gives `fate` to `count` draws in a row, from the one numbered `first`. */
export function forDraws(first, count, fate) {
  let number = -1;
  return ({ isFlush }) => (!isFlush && ++number >= first && number < first + count ? fate : undefined);
}
