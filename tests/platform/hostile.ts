// An owner who leaves every kind of state set on a context that Brooklet shares. It runs in Node and in a page.
import { createDevice } from "brooklet";
import { histogram } from "brooklet/algorithms";
import { assert } from "chai";
import { range, same } from "../support/check.ts";
import { canvasFor, expectedShow, requireShown } from "../support/pictures.ts";

const words = (text) => text.split(/\s+/);
const SWITCHES =
  words(`BLEND CULL_FACE DEPTH_TEST DITHER POLYGON_OFFSET_FILL RASTERIZER_DISCARD SAMPLE_ALPHA_TO_COVERAGE
  SAMPLE_COVERAGE SCISSOR_TEST STENCIL_TEST`);
const PIXEL_STORE = {
  ...{ PACK_ALIGNMENT: 8, PACK_ROW_LENGTH: 3000, PACK_SKIP_PIXELS: 1, PACK_SKIP_ROWS: 2 },
  ...{ UNPACK_ALIGNMENT: 8, UNPACK_ROW_LENGTH: 3000, UNPACK_SKIP_PIXELS: 1, UNPACK_SKIP_ROWS: 2 },
  ...{ UNPACK_IMAGE_HEIGHT: 99, UNPACK_SKIP_IMAGES: 1, UNPACK_FLIP_Y_WEBGL: 1, UNPACK_PREMULTIPLY_ALPHA_WEBGL: 1 },
};
const PARAMETERS =
  words(`ACTIVE_TEXTURE ARRAY_BUFFER_BINDING ELEMENT_ARRAY_BUFFER_BINDING COLOR_WRITEMASK COLOR_CLEAR_VALUE
  CURRENT_PROGRAM SCISSOR_BOX VIEWPORT BLEND_SRC_RGB BLEND_DST_RGB BLEND_SRC_ALPHA BLEND_DST_ALPHA BLEND_EQUATION_RGB
  FRAMEBUFFER_BINDING READ_FRAMEBUFFER_BINDING RENDERBUFFER_BINDING VERTEX_ARRAY_BINDING CULL_FACE_MODE DEPTH_RANGE
  UNPACK_COLORSPACE_CONVERSION_WEBGL PIXEL_PACK_BUFFER_BINDING PIXEL_UNPACK_BUFFER_BINDING TRANSFORM_FEEDBACK_BINDING
  TRANSFORM_FEEDBACK_ACTIVE TRANSFORM_FEEDBACK_PAUSED`);
const NEWER = /_ROW|_SKIP|_IMAGE|DISCARD|READ_|VERTEX_ARRAY|PIXEL_|FEEDBACK|2D_ARRAY|SAMPLER/;
const ATTRIBUTE = words("ENABLED BUFFER_BINDING SIZE TYPE NORMALIZED STRIDE");

const isNew = (gl) => gl.constructor.name === "WebGL2RenderingContext";
/** headless-gl has no pixel buffers, transform feedback or queries that work. */
const isWhole = (gl) => isNew(gl) && gl.canvas;
const namesIn = (gl, names) => names.filter((name) => isNew(gl) || !NEWER.test(name));

function link(gl) {
  const program = gl.createProgram();
  const sources = { VERTEX: "gl_Position = v = vec4(1)", FRAGMENT: "gl_FragColor = v" };
  for (const [stage, line] of Object.entries(sources)) {
    const shader = gl.createShader(gl[`${stage}_SHADER`]);
    gl.shaderSource(shader, `varying highp vec4 v; void main() { ${line}; }`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  if (isWhole(gl)) gl.transformFeedbackVaryings(program, ["v"], gl.SEPARATE_ATTRIBS);
  gl.linkProgram(program);
  return program;
}

function spoilAttributes(gl) {
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.vertexAttribPointer(0, 3, gl.SHORT, true, 12, 4);
  if (!isNew(gl)) gl.getExtension("ANGLE_instanced_arrays")?.vertexAttribDivisorANGLE(0, 2);
  // An attribute that is on and has no buffer fails every draw.
  gl.enableVertexAttribArray(1);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
}

/** Leaves state that would spoil each draw, upload and read. */
export function spoil(gl) {
  gl.useProgram(link(gl));
  for (const name of namesIn(gl, SWITCHES)) gl.enable(gl[name]);
  for (const name of namesIn(gl, Object.keys(PIXEL_STORE))) gl.pixelStorei(gl[name], PIXEL_STORE[name]);
  gl.blendFuncSeparate(gl.ZERO, gl.DST_COLOR, gl.SRC_ALPHA, gl.ZERO);
  gl.blendEquation(gl.FUNC_SUBTRACT);
  gl.cullFace(gl.FRONT_AND_BACK);
  gl.colorMask(false, true, false, false);
  gl.clearColor(1, 0.5, 1, 1);
  gl.depthRange(1, 1);
  gl.scissor(1, 1, 0, 0);
  gl.viewport(3, 4, 5, 6);
  spoilAttributes(gl);
  const arrays = isNew(gl) ? null : gl.getExtension("OES_vertex_array_object");
  if (isNew(gl)) gl.bindVertexArray(gl.createVertexArray());
  else arrays?.bindVertexArrayOES(arrays.createVertexArrayOES());
  spoilAttributes(gl);
  for (const target of isNew(gl) ? [gl.READ_FRAMEBUFFER, gl.DRAW_FRAMEBUFFER] : [gl.FRAMEBUFFER])
    gl.bindFramebuffer(target, gl.createFramebuffer());
  for (const unit of range(4)) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    if (!isNew(gl)) continue;
    gl.bindTexture(gl.TEXTURE_2D_ARRAY, gl.createTexture());
    // A new sampler wants mipmaps, so a texture read through it gives zeros.
    gl.bindSampler(unit, gl.createSampler());
  }
  if (gl.unpackColorSpace) gl.unpackColorSpace = "display-p3";
  const [clip, polygons, distances, each] = extensionsOf(gl);
  clip?.clipControlEXT(clip.UPPER_LEFT_EXT, clip.ZERO_TO_ONE_EXT);
  polygons?.polygonModeWEBGL(gl.FRONT_AND_BACK, polygons.LINE_WEBGL);
  if (distances) gl.enable(distances.CLIP_DISTANCE0_WEBGL);
  each?.colorMaskiOES(1, false, false, true, false);
  if (isWhole(gl)) {
    for (const target of [gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER]) gl.bindBuffer(target, gl.createBuffer());
    gl.bindTransformFeedback(gl.TRANSFORM_FEEDBACK, gl.createTransformFeedback());
    gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, 64, gl.STATIC_DRAW);
    gl.beginQuery(gl.ANY_SAMPLES_PASSED, gl.createQuery());
    gl.beginTransformFeedback(gl.POINTS);
  }
  assert.equal(gl.getError(), gl.NO_ERROR);
}

const extensionsOf = (gl) =>
  words("EXT_clip_control WEBGL_polygon_mode WEBGL_clip_cull_distance OES_draw_buffers_indexed").map((name) =>
    gl.getExtension(name),
  );

const numbers = new Map();

function stateOf(gl) {
  const state = { error: gl.getError(), space: gl.unpackColorSpace };
  const note = (name, value) => {
    const isObject = value && typeof value === "object" && !value.length;
    state[name] = isObject ? `#${numbers.get(value) ?? numbers.set(value, numbers.size).get(value)}` : String(value);
  };
  for (const name of namesIn(gl, [...PARAMETERS, ...Object.keys(PIXEL_STORE)])) note(name, gl.getParameter(gl[name]));
  for (const name of namesIn(gl, SWITCHES)) note(name, gl.isEnabled(gl[name]));
  for (const i of range(8)) {
    gl.activeTexture(gl.TEXTURE0 + i);
    for (const name of namesIn(gl, words("TEXTURE_BINDING_2D TEXTURE_BINDING_2D_ARRAY SAMPLER_BINDING")))
      note(name + i, gl.getParameter(gl[name]));
    for (const name of ATTRIBUTE) note(name + i, gl.getVertexAttrib(i, gl[`VERTEX_ATTRIB_ARRAY_${name}`]));
    note(`offset${i}`, gl.getVertexAttribOffset(i, gl.VERTEX_ATTRIB_ARRAY_POINTER));
  }
  gl.activeTexture(Number(state.ACTIVE_TEXTURE));
  const [clip, polygons, distances, each] = extensionsOf(gl);
  if (gl.getExtension("ANGLE_instanced_arrays")) note("divisor", gl.getVertexAttrib(0, 0x88fe));
  if (gl.getExtension("OES_vertex_array_object")) note("array", gl.getParameter(0x85b5));
  if (clip) note("clip", [gl.getParameter(clip.CLIP_ORIGIN_EXT), gl.getParameter(clip.CLIP_DEPTH_MODE_EXT)]);
  if (polygons) note("polygons", gl.getParameter(polygons.POLYGON_MODE_WEBGL));
  if (distances) note("distance", gl.isEnabled(distances.CLIP_DISTANCE0_WEBGL));
  if (each) note("mask1", gl.getIndexedParameter(gl.COLOR_WRITEMASK, 1));
  if (isWhole(gl)) note("query", gl.getQuery(gl.ANY_SAMPLES_PASSED, gl.CURRENT_QUERY));
  // Some of these questions are errors to headless-gl.
  while (!gl.canvas && gl.getError());
  return state;
}

const SOURCE = `
  kernel void both(float x<>, int n[], out float a<>, out int b<>) { a = 2 * x; b = n[instance().x + 1]; }
  reduce void total(int x<>, reduce int r<>) { r += x; }`;

/** Does every kind of work on the context, and compares its state after each step. `picture` is a source and its bytes. */
export async function share(gl, limits, picture) {
  const before = stateOf(gl);
  const step = async (work) => {
    const result = await work();
    assert.deepEqual(stateOf(gl), before, String(work));
    return result;
  };
  const n = 40_001;
  const gpu = await step(() => createDevice({ context: gl, limits }));
  assert.equal(gpu.backend, isNew(gl) ? "webgl2" : "webgl1");
  assert.equal(gpu.info.limits.floatTextures, limits.floatTextures ?? true);
  if (isNew(gl)) assert.isAtLeast(gpu.info.limits.maxDrawBuffers, 4);
  const { both, total } = gpu.compile(SOURCE);
  const x = await step(() => gpu.stream(range(n)));
  const [a, b] = await step(() => both(x, Int32Array.from(range(n))));
  same(
    await step(() => a.read()),
    range(n, (i) => 2 * i),
  );
  assert.equal(await step(() => total(b).item()), (n * (n - 1)) / 2 + n - 1);
  // These zeros take the texture that `a` gives back.
  await step(() => a.dispose());
  same(
    await step(() => gpu.zeros([n]).read()),
    range(n, () => 0),
  );

  const pixels = await step(() => gpu.image(picture.source));
  same(pixels, picture.bytes);
  const copy = await step(() => pixels.texture());
  same(await step(() => gpu.fromTexture(copy)), picture.bytes);
  await step(() => copy.dispose());
  const canvas = canvasFor();
  await step(() => gpu.show(pixels, canvas));
  requireShown(canvas, pixels.shape, expectedShow(picture.bytes, 4));
  await step(() => gpu.dispose());
  if (isNew(gl)) await sharePoints(gl, limits, step);
}

/** A card's profile scatters by blending. Points that were spoiled would fail the probe, so the draws are counted. */
async function sharePoints(gl, limits, step) {
  const gpu = await step(() => createDevice({ context: gl, limits, profile: "desktop" }));
  const x = await step(() => gpu.stream(range(3000, (i) => i % 1000)));
  const { drawArrays } = gl;
  let mostPoints = 0;
  gl.drawArrays = (mode, first, count) => {
    if (mode === gl.POINTS) mostPoints = Math.max(mostPoints, count);
    drawArrays.call(gl, mode, first, count);
  };
  const { counts } = await step(() => histogram(x, 1500, { range: [0, 1500] }));
  gl.drawArrays = drawArrays;
  same(
    counts,
    range(1500, (i) => (i < 1000 ? 3 : 0)),
  );
  assert.equal(mostPoints, gpu.info.limits.floatBlend ? 3000 : 0);
  await step(() => gpu.dispose());
}

/** The errors that the owner has yet to ask for are still there after Brooklet has asked for its own. */
export async function keepsErrors(gl) {
  const gpu = await createDevice({ context: gl });
  const faults = {
    INVALID_ENUM: () => gl.depthFunc(0),
    INVALID_VALUE: () => gl.scissor(0, 0, -1, -1),
    INVALID_OPERATION: () => gl.drawArrays(gl.POINTS, 0, 1),
    INVALID_FRAMEBUFFER_OPERATION() {
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      gl.clear(gl.COLOR_BUFFER_BIT);
    },
  };
  for (const [i, [name, fault]] of Object.entries(faults).entries()) {
    fault();
    same(
      gpu
        .zeros([100 * i + 1])
        .add(1)
        .sum(),
      [100 * i + 1],
    );
    assert.deepEqual([gl.getError(), gl.getError()], [gl[name], gl.NO_ERROR], name);
  }
  gpu.dispose();
}

/** The owner's own calls find element i at (i mod width, ⌊i / width⌋), and Brooklet finds the owner's texels. */
export async function exchangesTextures(gl, limits) {
  const gpu = await createDevice({ context: gl, limits });
  const copy = gpu
    .stream(
      range(14, (i) => i + 0.1),
      [7, 2],
    )
    .texture({ width: 3 });
  const own = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, own);
  // Its filter wants mipmaps, so sampling it would give black.
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 3, 5, 0, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.from(range(60)));
  const found = gpu.fromTexture({ texture: own, width: 3, height: 5, dtype: "uint8" });
  assert.deepEqual(found.shape, [5, 3, 4]);
  same(found, range(60));
  gpu.dispose();

  gl.getExtension(isNew(gl) ? "EXT_color_buffer_float" : "WEBGL_color_buffer_float");
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, copy.texture, 0);
  const texels = new Float32Array(36);
  gl.readPixels(0, 0, 3, 3, gl.RGBA, gl.FLOAT, texels);
  same(texels, Float32Array.from(range(9).flatMap((i) => (i < 7 ? [2 * i + 0.1, 2 * i + 1.1, 0, 1] : [0, 0, 0, 0]))));
}

/** A WebGL version, limits, and the extensions that the context lacks. */
export const SHARED = {
  webgl2: [2, {}],
  "webgl2 in pages": [2, { maxTextureSize: 64 }],
  "webgl2 with no floats": [2, { floatTextures: false }],
  webgl1: [1, {}],
  "RGBA8 with no vertex arrays": [1, { floatTextures: false, maxDrawBuffers: 1 }, "OES_vertex_array_object"],
};

export function lacking(gl, extension) {
  const getExtension = gl.getExtension.bind(gl);
  return Object.assign(gl, { getExtension: (name) => (name === extension ? null : getExtension(name)) });
}
