// What a WebGL2 fragment shader costs on an AMD card, with no card: Mesa's Vulkan driver (RADV) compiles it for a
// pretend device and reports its statistics. They cover arithmetic and occupancy, not caches or bandwidth.
// As a command: node bench/static/shader-cost.js FILE.glsl…
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { machine, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Mesa's name for the chip: navi21 is a Radeon RX 6800, renoir a laptop's, and pitcairn a card of 2012. */
export const FAMILY = process.env.FAMILY ?? "navi21";

const VERTEX = "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0, 1); }";
const VK_FORMATS = { uvec4: 107, ivec4: 108, vec4: 109 };
const DRIVERS = "/usr/share/vulkan/icd.d";
const NEEDS = "On Debian or Ubuntu: apt-get install gcc glslang-tools libvulkan-dev mesa-vulkan-drivers";
const RARE = /if \((.*)\) \{ \/\/ rare/g;

let folder;
let driver;

function run(command, args, env) {
  try {
    const options = { cwd: folder, encoding: "utf8", stdio: "pipe", env: { ...process.env, ...env } };
    return execFileSync(command, args, options);
  } catch (cause) {
    const reason = cause.code === "ENOENT" ? `it is not installed. ${NEEDS}` : `${cause.stdout}${cause.stderr}`;
    throw new Error(`${command} failed: ${reason}`);
  }
}

function findDriver() {
  const names = readdirSync(DRIVERS);
  const name = [`radeon_icd.${machine()}.json`, "radeon_icd.json"].find((each) => names.includes(each));
  if (!name) throw new Error(`Mesa's driver for AMD cards is not in ${DRIVERS}. ${NEEDS}`);
  return join(DRIVERS, name);
}

function prepare() {
  if (!folder) {
    folder = mkdtempSync(join(tmpdir(), "shader-cost-"));
    process.on("exit", () => rmSync(folder, { recursive: true }));
  }
  run("cc", ["-O1", join(import.meta.dirname, "statistics.c"), "-o", "statistics", "-lvulkan"]);
  writeFileSync(join(folder, "quad.vert"), VERTEX);
  run("glslangValidator", ["-V", "quad.vert", "-o", "quad.spv"]);
  driver = findDriver();
}

/** Keeps the test of each rare branch in `shaderCost`'s count. The `discard` stops the compiler from dropping it. */
export const withRareTests = (glsl) => glsl.replace(RARE, "if ($1) { discard; } else if (false) {");

/**
 * `cycles` is the compiler's estimate of the time that a wave of fragments takes from its unit. The compiler guesses
 * each loop's length and counts both arms of a branch, so an `if (…) { // rare` is left out here, with its test.
 */
export function shaderCost(glsl, family = FAMILY) {
  if (!driver) prepare();
  let samplers = 0;
  const source = glsl
    .replace("#version 300 es", "#version 450")
    .replace(RARE, "if (false) {")
    .replace(/uniform ((?:highp )?[iu]?sampler\w+) ([^;]+);/g, (_, type, names) =>
      names
        .split(",")
        .map((name) => `layout(binding = ${++samplers}) uniform ${type} ${name};`)
        .join(" "),
    );
  const formats = [...source.matchAll(/(?<![(,] ?)\bout (?:highp )?([iu]?vec4) /g)].map(([, type]) => VK_FORMATS[type]);
  writeFileSync(join(folder, "shader.frag"), source);
  run("glslangValidator", ["-V", "-R", "--sdub", "Uniforms", "0", "0", "--aml", "shader.frag", "-o", "shader.spv"]);
  const text = run("./statistics", ["quad.spv", "shader.spv", samplers, ...formats], {
    RADV_FORCE_FAMILY: family,
    VK_ICD_FILENAMES: driver,
    NODEVICE_SELECT: "1",
  });
  const figure = (name) => Number(text.match(new RegExp(`^${name}=(\\d+)`, "m"))[1]);
  return {
    instructions: figure("Instructions"),
    cycles: figure("Inverse Throughput"),
    registers: figure("VGPRs"),
    spilled: figure("Spilled VGPRs"),
    waves: figure("Subgroups per SIMD"),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const files = process.argv.slice(2);
  console.table(Object.fromEntries(files.map((file) => [file, shaderCost(readFileSync(file, "utf8"))])));
}
