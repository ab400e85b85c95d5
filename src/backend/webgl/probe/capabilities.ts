// Finds what a context can do by drawing, since an extension's name is no proof that it works.

import { times } from "../../../base/times.js";
import { BackendError } from "../../../errors.js";
import { Builder } from "../../../ir/core/builder.js";
import type { Value } from "../../../ir/core/nodes.js";
import type { Limits } from "../../backend.js";
import type { Dialect } from "../compile/dialect.js";
import { pageBands } from "../draw/bands.js";
import type { QuadRenderer } from "../draw/quad.js";
import { extentOf, geometryOf } from "../memory/extent.js";
import { FORMATS, type Format, formatsFor } from "../memory/formats.js";
import { read } from "../memory/transfer.js";
import { takeErrors } from "../state/errors.js";
import { Programs } from "../state/programs.js";
import { withoutFastMath } from "./fast-math.js";

/** A test value that is lost if the target has only half floats, or clamps to 0–1. */
const SAMPLE = 100000.5;
/** The float16s that a driver is likeliest to lose. */
const HALVES = [2 ** -24, -Infinity, Number.NaN];
/** MAX_DRAW_BUFFERS and MAX_COLOR_ATTACHMENTS, which a WebGL1 context has no names for. */
const OUTPUT_LIMITS = [0x8824, 0x8cdf];
/** More outputs than this in one draw gain nothing. */
const MAX_DRAW_BUFFERS = 8;
/** Wider textures gain nothing, and each row of a page must fit in 16 bits. */
const MAX_TEXTURE_SIZE = 16_384;

/** By WebGL version. Only the first of each is required: some WebGL1 drivers draw floats without listing the second. */
const FLOAT_EXTENSIONS = { 1: ["OES_texture_float", "WEBGL_color_buffer_float"], 2: ["EXT_color_buffer_float"] };
const BLEND_FACTORS = ["BLEND_SRC_RGB", "BLEND_DST_RGB", "BLEND_SRC_ALPHA", "BLEND_DST_ALPHA"] as const;

export interface Capabilities extends Limits {
  /** Whether RGBA16F keeps every float16. SwiftShader turns infinity into NaN. */
  readonly halfTextures: boolean;
  readonly hasExactExp2: boolean;
  /** Whether one draw can write several layers of an array texture. */
  readonly hasLayers: boolean;
  /** The dialect, with whatever turns the driver's fast math off. */
  readonly strictDialect: Dialect;
}

/** A target's format, the IR of the numbers to draw into it, and what should be read back. */
type TestDraw = readonly [format: Format, make: (b: Builder) => Value | Value[], ...expected: number[]];

/** What one draw into all the targets, made `repeats` times, leaves in each. Nothing, if it cannot be made. */
function drawn(
  renderer: QuadRenderer,
  { Printer }: Dialect,
  tests: readonly TestDraw[],
  { repeats = 1, isStacked = false } = {},
): number[][] {
  const { textures } = renderer;
  const programs = new Programs(textures.state);
  const b = new Builder();
  const planes = tests.map(([{ codec }, make]) => ({ codec, values: [make(b)].flat() }));
  const geometry = geometryOf(1, 1);
  const shader = new Printer([], geometry, []).emit(b.finish([]), planes);
  const program = programs.get(shader);
  const extent = extentOf(1, geometry);
  const made = isStacked
    ? [textures.create(tests[0][0], { ...extent, depth: tests.length })].flatMap((stack) => stack ?? [])
    : tests.flatMap(([format]) => textures.create(format, extent) ?? []);
  const targets = isStacked ? made.flatMap((stack) => tests.map((_, layer) => ({ ...stack, layer }))) : made;
  const canDraw = typeof program !== "string" && targets.length === tests.length;
  const parameters = { launch: { shape: [], count: 1, operands: [] }, fragments: 1, firstLoop: 0, bound: 0 };
  for (let i = 0; canDraw && i < repeats; i++)
    renderer.draw(shader, program, parameters, targets, pageBands(extent, 1)[0]);
  const found = targets.map((target) => {
    const values = new target.format.array(4);
    read(textures, target, values);
    return [...values];
  });
  for (const texture of made) textures.destroy(texture);
  programs.clear();
  return canDraw ? found : [];
}

function draws(renderer: QuadRenderer, dialect: Dialect, tests: readonly TestDraw[], options = {}): boolean {
  const found = drawn(renderer, dialect, tests, options);
  return tests.every(([, , ...wanted], i) => found[i]?.every((value, k) => Object.is(value, wanted[k] ?? wanted[0])));
}

function blends(renderer: QuadRenderer, dialect: Dialect, [format, make, once]: TestDraw): boolean {
  const { gl } = renderer.textures;
  const factors = BLEND_FACTORS.map((name): GLenum => gl.getParameter(gl[name])) as [GLenum, GLenum, GLenum, GLenum];
  const equations: [GLenum, GLenum] = [
    gl.getParameter(gl.BLEND_EQUATION_RGB),
    gl.getParameter(gl.BLEND_EQUATION_ALPHA),
  ];
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE);
  gl.blendEquation(gl.FUNC_ADD);
  const adds = draws(renderer, dialect, [[format, make, 2 * once]], { repeats: 2 });
  gl.disable(gl.BLEND);
  gl.blendFuncSeparate(...factors);
  gl.blendEquationSeparate(...equations);
  return adds;
}

/** Finds the context's limits. A feature that `asked` turns off is not tried. */
export function probe(renderer: QuadRenderer, dialect: Dialect, name: string, asked: Partial<Limits>): Capabilities {
  const { gl, version } = renderer.textures.state;
  const has = (name: string): boolean => Boolean(gl.getExtension(name));
  const holds = (format: Format, ...numbers: number[]): TestDraw => [
    format,
    (b) => numbers.map((number) => b.const(format.codec.channel, number)),
    ...numbers,
  ];
  const lastBit = (b: Builder): Value => b.op("sub", b.op("opaque", b.const("float", 2 ** 24 - 1)), 2 ** 24 - 78);
  const integer: TestDraw = version === 1 ? [FORMATS.plainByte, lastBit, 77] : holds(FORMATS.uint, 123456789);
  const precision = gl.getShaderPrecisionFormat(gl.FRAGMENT_SHADER, gl.HIGH_FLOAT)?.precision ?? 0;
  if (precision < 23)
    throw new BackendError(`the fragment shaders of ${name} have ${precision + 1}-bit precision, and floats need 24`);
  if (!draws(renderer, dialect, [integer]))
    throw new BackendError(`a test draw on ${name}, which needs 24-bit precision, gave the wrong result`);

  const float = holds(formatsFor(version, true, false).float32, SAMPLE);
  const floatTextures =
    asked.floatTextures !== false && FLOAT_EXTENSIONS[version].map(has)[0] && draws(renderer, dialect, [float]);
  const floatBlend =
    floatTextures && asked.floatBlend !== false && has("EXT_float_blend") && blends(renderer, dialect, float);
  const halfTextures = floatTextures && version === 2 && draws(renderer, dialect, [holds(FORMATS.half, ...HALVES)]);

  const { exactPowers } = dialect;
  const hasExactExp2 = exactPowers !== undefined && draws(renderer, dialect, [[FORMATS.plainByte, exactPowers, 254]]);
  const strictDialect =
    version === 1
      ? dialect
      : withoutFastMath(dialect, (each, make) => drawn(renderer, each, [[FORMATS.uint, make]])[0]?.[0]);

  let claimed = Math.min(asked.maxDrawBuffers ?? Infinity, MAX_DRAW_BUFFERS);
  if (claimed > 1 && version === 1 && !has("WEBGL_draw_buffers")) claimed = 1;
  if (claimed > 1) claimed = Math.min(claimed, ...OUTPUT_LIMITS.map((name): number => gl.getParameter(name)));
  // Some phones have too little tile memory for eight wide texels.
  const kinds = floatTextures && version === 1 ? [integer, float] : [integer];
  const takes = (count: number): boolean => kinds.every((kind) => draws(renderer, dialect, Array(count).fill(kind)));
  const layers = (count: number): TestDraw[] => times(count, (i) => holds(FORMATS.uint, i + 1));
  const stacks = (count: number): boolean =>
    version === 2 && draws(renderer, dialect, layers(count), { isStacked: true });
  // Where the first try passes, it shows both.
  const stacksAll = stacks(claimed);
  const counts = [claimed, 4, 2].filter((count) => count > 1 && count <= claimed);
  const maxDrawBuffers = stacksAll ? claimed : (counts.find(takes) ?? 1);
  const hasLayers = stacksAll || (maxDrawBuffers < claimed && stacks(maxDrawBuffers));

  takeErrors(gl);
  const sizes = [gl.getParameter(gl.MAX_TEXTURE_SIZE), ...gl.getParameter(gl.MAX_VIEWPORT_DIMS), MAX_TEXTURE_SIZE];
  const maxTextureSize = 2 ** Math.floor(Math.log2(Math.min(...sizes, asked.maxTextureSize ?? Infinity)));
  return {
    maxTextureSize,
    maxDrawBuffers,
    floatTextures,
    floatBlend,
    halfTextures,
    hasExactExp2,
    hasLayers,
    strictDialect,
  };
}
