// Brooklet beside hand-written GLSL on work that fills a GPU. One call can take less time than the wait for its
// result, so each timing is of several calls and one wait. Calls take turns between two targets, since a driver
// may skip a draw that the next one covers. A software rasteriser gets smaller sizes.
import { matmul } from "brooklet/linalg";
import { brooklet } from "../contenders.js";
import { noise, race, verify } from "../measure.js";
import { GRAVITY, pullOn } from "./n-body.js";
import { BLUR, blurShader } from "./stencil.js";
import { handWrittenSum, sumOf, TOTAL } from "./sum.js";

/** How many numbers of each result are compared with float64. */
const SAMPLES = 1000;

/** Hand-written GLSL over textures of each of these widths. `inputs` are as long as the result. */
function shaded(raw, draw, length, inputs, widths) {
  return widths.map((width) => {
    const [targets, sources] = [[undefined, undefined], inputs].map((all) =>
      all.map((data) => raw.texture(width, length / 4 / width, data)),
    );
    return raw.contender(() => draw(targets.reverse()[0], ...sources), [...targets, ...sources]);
  });
}

function compiled(gpu, run, inputs, shape) {
  const streams = inputs.map((data) => gpu.stream(data, shape));
  return brooklet(() => run(...streams), streams);
}

/** A function of each pair of elements: in Brook, in GLSL and in JavaScript. */
const elementwise = (sizes, calls, [brook, glsl, exact], tolerance = 1e-6) => ({
  sizes,
  calls,
  tolerance,
  make({ gpu, raw }, n) {
    const [x, y] = [noise(n, 1), noise(n, 2)];
    const { k } = gpu.compile(`kernel void k(float x<>, float y<>, out float r<>) { ${brook} }`);
    const draw = raw.shader(
      `vec4 x = texelFetch(t0, p, 0), y = texelFetch(t1, p, 0), r = vec4(0); ${glsl} result = r;`,
    );
    return {
      contenders: [compiled(gpu, k, [x, y]), ...shaded(raw, draw, n, [x, y], [1024, 4096])],
      expected: (i) => exact(x[i], y[i]),
    };
  },
});

const formula = (text, exact, tolerance) => elementwise([2 ** 22, 2 ** 26], 20, [text, text, exact], tolerance);

const RECURRENCE = "for (int i = 0; i < 1000; i++) r = r * (0.5 * x) + y;";

const MANDELBROT = `kernel void k(int most, out float steps<>) {
  float2 c = 3.0 * instance().xy / shapeof(steps).xy - float2(2, 1.5), z;
  int i = 0;
  for (; i < most && z.x * z.x + z.y * z.y < 4; i++) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  steps = i;
}`;

const ESCAPE = `float escape(vec2 c) {
  vec2 z = vec2(0);
  int i = 0;
  for (; i < 1000 && z.x * z.x + z.y * z.y < 4.0; i++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  return float(i);
}`;

function escapeTime(cx, cy) {
  let steps = 0;
  for (let x = 0, y = 0; steps < 1000 && x * x + y * y < 4; steps++) [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
  return steps;
}

/** `sizes` are for a software rasteriser and for a GPU. `expected` gives one number of the result, or nothing to pass it over. */
const JOBS = {
  saxpy: formula("r = 2.5 * x + y;", (x, y) => 2.5 * x + y),
  "x / y": formula("r = x / (y + 1.0);", (x, y) => x / (y + 1)),
  "y / (1 + exp(-x))": formula("r = y / (1.0 + exp(-x));", (x, y) => y / (1 + Math.exp(-x))),
  "sin(x + y) * cos(x - y)": formula("r = sin(x + y) * cos(x - y);", (x, y) => Math.sin(x + y) * Math.cos(x - y), 1e-5),
  "1,000 multiply-adds": elementwise([2 ** 18, 2 ** 24], 5, [RECURRENCE, RECURRENCE, (x, y) => y / (1 - x / 2)]),
  sum: {
    sizes: [2 ** 22, 2 ** 26],
    calls: 20,
    make({ gpu, raw }, n) {
      const x = noise(n, 3);
      const blocks = [4, 8].map((side) => handWrittenSum(raw, x, side, side));
      return { contenders: [compiled(gpu, gpu.compile(TOTAL).total, [x]), ...blocks], expected: () => sumOf(x)[0] };
    },
  },
  "3×3 stencil": {
    sizes: [2048, 8192],
    calls: 20,
    make({ gpu, raw }, side) {
      const g = noise(side * side, 4);
      const at = (y, x) => g[[y, x].map((i) => Math.min(Math.max(i, 0), side - 1)).reduce((y, x) => y * side + x)];
      const row = (y, x) => at(y, x - 1) + 2 * at(y, x) + at(y, x + 1);
      const blur = (y, x) => (row(y - 1, x) + 2 * row(y, x) + row(y + 1, x)) / 16;
      return {
        contenders: [
          compiled(gpu, gpu.compile(BLUR).blur.over([side, side]), [g], [side, side]),
          ...shaded(raw, blurShader(raw, side), g.length, [g], [side / 4]),
        ],
        expected: (i) => blur(Math.floor(i / side), i % side),
      };
    },
  },
  "N-body": {
    sizes: [2 ** 12, 2 ** 17],
    calls: 1,
    tolerance: 1e-4,
    make({ gpu, raw }, n) {
      const bodies = noise(4 * n, 1).map((u, i) => (i % 4 === 3 ? u / n : u));
      const { gravity } = gpu.compile(GRAVITY);
      const draw = raw.shader(`vec3 own = texelFetch(t0, p, 0).xyz, pull = vec3(0);
        for (int j = 0; j < ${n}; j++) {
          vec4 other = texelFetch(t0, ivec2(j & 255, j >> 8), 0);
          vec3 d = other.xyz - own;
          float inverse = inversesqrt(dot(d, d) + 0.01);
          pull += other.w * inverse * inverse * inverse * d;
        }
        result = vec4(pull, 0);`);
      return {
        contenders: [
          compiled(gpu, (s) => gravity(s, s), [bodies], [n, 4]),
          ...shaded(raw, draw, 4 * n, [bodies], [256]),
        ],
        expected: (i) => pullOn(bodies, i >> 2)[i % 4],
      };
    },
  },
  Mandelbrot: {
    sizes: [512, 4096],
    calls: 2,
    make({ gpu, raw }, side) {
      const kernel = gpu.compile(MANDELBROT).k.over([side, side]);
      const point = (k) => `escape(3.0 * vec2(4 * p.x + ${k}, p.y) / ${side}.0 - vec2(2, 1.5))`;
      const draw = raw.shader(`result = vec4(${[0, 1, 2, 3].map(point)});`, ESCAPE);
      return {
        contenders: [brooklet(() => kernel(1000)), ...shaded(raw, draw, side * side, [], [side / 4])],
        expected(i) {
          const steps = escapeTime((3 * (i % side)) / side - 2, (3 * Math.floor(i / side)) / side - 1.5);
          // Near the edge of the set, float32 and float64 part ways.
          return steps < 20 ? steps : undefined;
        },
      };
    },
  },
  matmul: {
    sizes: [512, 4096],
    calls: 2,
    tolerance: 1e-5,
    make({ gpu, raw }, n) {
      const [a, b] = [noise(n * n, 1), noise(n * n, 2)];
      const term = (k) => `s[${k}] * texelFetch(t1, ivec2(p.x, 4 * i + ${k}), 0)`;
      const draw = raw.shader(`result = vec4(0);
        for (int i = 0; i < ${n / 4}; i++) {
          vec4 s = texelFetch(t0, ivec2(i, p.y), 0);
          result += ${[0, 1, 2, 3].map(term).join(" + ")};
        }`);
      return {
        contenders: [compiled(gpu, matmul, [a, b], [n, n]), ...shaded(raw, draw, n * n, [a, b], [n / 4])],
        expected: (i) =>
          a.subarray(i - (i % n), i - (i % n) + n).reduce((sum, s, k) => sum + s * b[k * n + (i % n)], 0),
      };
    },
  },
};

async function run({ sizes, calls, tolerance = 1e-6, make }, place) {
  const { contenders, expected } = make(place, sizes[place.gpu.info.software ? 0 : 1]);
  const known = new Map();
  const repeated = contenders.map(({ name, start, ends, dispose }) => {
    const result = ends.sync(start());
    for (const u of noise(SAMPLES, 5)) {
      const i = Math.floor(u * result.length);
      if (!known.has(i)) known.set(i, expected(i));
      if (known.get(i) !== undefined) verify(`${name}, at ${i},`, [result[i]], [known.get(i)], tolerance);
    }
    const all = () => {
      let last = start();
      for (let i = 1; i < calls; i++) {
        const next = start();
        last.dispose?.();
        last = next;
      }
      return last;
    };
    return { name, start: all, ends: { resident: ends.resident }, dispose };
  });
  const table = await race(repeated, { rounds: 7 });
  for (const times of Object.values(table)) times.resident /= calls;
  return table;
}

export const THROUGHPUT = Object.fromEntries(
  Object.entries(JOBS).map(([name, job]) => [`throughput: ${name}`, { run: (place) => run(job, place), targets: {} }]),
);
