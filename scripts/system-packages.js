// The system packages that Brooklet and its tests need.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fetchValkey, LOCAL_VALKEY } from "./valkey.js";

const onPath = (name) => (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, name)));

/** Debian's packages, by what they are for. */
const TO_RUN = {
  "to build headless-gl": ["python3", "make", "g++"],
  "to load it": ["libx11-6", "libxext6", "libxcb1", "libdrm2"],
  "to draw with no display": ["libvulkan1", "mesa-vulkan-drivers"],
};

function missingBrowsers() {
  const hasFirefox = process.env.FIREFOX || ["firefox-esr", "firefox"].some(onPath);
  const hasChromium = process.env.CHROMIUM || ["chromium", "chromium-browser", "google-chrome"].some(onPath);
  return [...(hasChromium ? [] : ["chromium"]), ...(hasFirefox ? [] : ["firefox-esr"])];
}

function toTest() {
  const drivers = ["libegl1", "libegl-mesa0", "libgles2", "libgl1", "libgl1-mesa-dri", "xvfb"];
  return {
    "for the tests": [...missingBrowsers(), ...drivers, "redis-server", "openssl", "git"],
    "to estimate a shader's cost on an AMD card": ["gcc", "glslang-tools", "libvulkan-dev"],
  };
}

const TO_BUILD_ELSEWHERE = {
  darwin: "Xcode's command line tools: xcode-select --install",
  win32: "Python 3 and Visual Studio's C++ build tools",
};

function advise(needs, isForTests) {
  const tools = TO_BUILD_ELSEWHERE[process.platform];
  const forTests =
    "for the tests: Chrome or Chromium (set CHROMIUM to its path), Firefox (set FIREFOX), redis-server, openssl and git";
  const lines = tools
    ? [`to build headless-gl: ${tools}`, ...(isForTests ? [forTests] : [])]
    : Object.entries(needs).map(([purpose, names]) => `${purpose}: ${names.join(" ")}`);
  const head = tools ? "Brooklet needs these:" : "This system has no apt-get. Brooklet needs its equivalents of these:";
  console.error([head, ...lines].join("\n  "));
}

function isInstalled(name) {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is dpkg's own syntax.
  const { stdout } = spawnSync("dpkg-query", ["--show", "--showformat=${db:Status-Status}\n", name], {
    encoding: "utf8",
  });
  return stdout.split("\n").includes("installed");
}

function fail(reason, missing) {
  console.error(`${reason} As root, run:\n  apt-get update && apt-get install ${missing.join(" ")}`);
  process.exit(1);
}

function install(missing) {
  const isRoot = process.getuid() === 0;
  if (!isRoot && !onPath("sudo")) fail("Some system packages are missing, and there is no sudo.", missing);
  console.error(`Installing with apt-get, ${isRoot ? "as root" : "through sudo"}: ${missing.join(" ")}`);
  const [command, ...prefix] = [...(isRoot ? [] : ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"];
  const aptGet = (...args) => spawnSync(command, [...prefix, ...args], { stdio: ["inherit", 2, 2] }).status === 0;
  // One stale source fails the update, though the rest may have all that is needed.
  aptGet("update");
  if (!aptGet("install", "--yes", "--no-install-recommends", ...missing)) fail("The installation failed.", missing);
}

/** Installs those that are missing. Without apt-get it lists them all, for as long as any seems to be missing. */
function installMissing(isForTests) {
  const needs = { ...TO_RUN, ...(isForTests && toTest()) };
  if (process.platform !== "linux" || !onPath("apt-get") || !onPath("dpkg-query")) {
    const lacksTestTools = isForTests && (missingBrowsers().length > 0 || !onPath("redis-server"));
    if (lacksTestTools || !existsSync("node_modules/gl")) advise(needs, isForTests);
    return;
  }
  const missing = Object.values(needs)
    .flat()
    .filter((name) => !isInstalled(name));
  if (missing.length > 0) install(missing);
}

export function installSystemPackages(isForTests) {
  installMissing(isForTests);
  if (!isForTests || onPath("valkey-server") || existsSync(LOCAL_VALKEY)) return;
  if (!fetchValkey()) console.error("The slow tests need valkey-server on the PATH, and will fail without it.");
}
