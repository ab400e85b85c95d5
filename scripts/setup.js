// Makes a clone ready to run: system packages, npm packages and the build, each only if it is missing or stale.
// With --tests it also installs the browsers and Redis. It runs before anything is installed, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { installSystemPackages } from "./system-packages.js";

const BUILD_INPUTS = [
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "scripts/build.js",
  "scripts/compact-kernels.js",
  "scripts/declarations.js",
  "scripts/short-names.js",
];
const BUILD_STAMP = "dist/.inputs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function requireNode() {
  const least = readJson("package.json").engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(least, "en", { numeric: true }) < 0)
    fail(`Brooklet needs Node ${least} or later, and this is ${process.versions.node}.`);
}

function npm(...args) {
  // Standard output is left to the command that the user asked for.
  const { status } = spawnSync("npm", args, { stdio: ["inherit", 2, 2], shell: process.platform === "win32" });
  if (status !== 0) fail(`\`npm ${args.join(" ")}\` failed.`);
}

/** npm lists what it has installed in node_modules/.package-lock.json. Optional packages may be for other systems. */
function hasPackages() {
  if (!existsSync("node_modules/.package-lock.json")) return false;
  const installed = readJson("node_modules/.package-lock.json").packages;
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, { version, optional }]) =>
      path === "" || (installed[path] ? installed[path].version === version : optional),
  );
}

function hashOfBuildInputs() {
  const sources = ["src", "glsl", "scripts/formats", "scripts/shrink"].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((path) => join(folder, path)),
  );
  const hash = createHash("sha256");
  for (const path of [...BUILD_INPUTS, ...sources.sort()])
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) hash.update(path).update(readFileSync(path));
  return hash.digest("hex");
}

const { values } = parseArgs({ options: { tests: { type: "boolean" } } });
// Older versions of Node lack import.meta.dirname, and must get as far as the message that says so.
process.chdir(fileURLToPath(new URL("..", import.meta.url)));
requireNode();
installSystemPackages(values.tests);
const inputs = hashOfBuildInputs();
// npm leaves gl out if it cannot be built, so it is tried again until it can be. Installing also builds.
if (!hasPackages() || !existsSync("node_modules/gl"))
  npm("ci", "--include=dev", "--no-audit", "--no-fund", "--ignore-scripts=false");
else if (!existsSync(BUILD_STAMP) || readFileSync(BUILD_STAMP, "utf8") !== inputs) npm("run", "--silent", "build");
writeFileSync(BUILD_STAMP, inputs);
