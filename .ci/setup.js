// Installs the system packages that are missing. It runs before `npm ci`, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (name) => (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, name)));

const hasFirefox = process.env.FIREFOX || ["firefox-esr", "firefox"].some(onPath);
const hasChromium = process.env.CHROMIUM || ["chromium", "chromium-browser", "google-chrome"].some(onPath);

/** Debian's packages, by what they are for. */
const NEEDS = {
  "to build headless-gl": ["python3", "make", "g++"],
  "to load it": ["libx11-6", "libxext6", "libxcb1", "libdrm2"],
  "to draw with no display": ["libvulkan1", "mesa-vulkan-drivers"],
  "for the tests": [
    ...(hasChromium ? [] : ["chromium"]),
    ...(hasFirefox ? [] : ["firefox-esr"]),
    "libegl1",
    "libegl-mesa0",
    "libgles2",
    "libgl1",
    "libgl1-mesa-dri",
    "redis-server",
    "xvfb",
  ],
};

const ELSEWHERE = {
  darwin: "  Xcode's command line tools, to build headless-gl: xcode-select --install",
  win32: "  Python 3 and Visual Studio's C++ build tools, to build headless-gl",
};

function advise() {
  const packages = Object.entries(NEEDS).map(([purpose, names]) => `  ${purpose}: ${names.join(" ")}`);
  const own = ELSEWHERE[process.platform];
  console.log(
    own
      ? `Install these, then run \`npm ci\`:\n${own}\n  Chrome or Chromium, for the tests, with CHROMIUM set to its path\n  Firefox, likewise, with FIREFOX\n  redis-server, for the tests, on the PATH`
      : `This system has no apt-get. Install its equivalents of these Debian packages, then run \`npm ci\`:\n${packages.join("\n")}`,
  );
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
  console.log(`Installing with apt-get, ${isRoot ? "as root" : "through sudo"}: ${missing.join(" ")}`);
  const [command, ...prefix] = [...(isRoot ? [] : ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"];
  const aptGet = (...args) => spawnSync(command, [...prefix, ...args], { stdio: "inherit" }).status === 0;
  // One stale source fails the update, though the rest may have all that is needed.
  aptGet("update");
  if (!aptGet("install", "--yes", "--no-install-recommends", ...missing)) fail("The installation failed.", missing);
}

if (process.platform === "linux" && onPath("apt-get") && onPath("dpkg-query")) {
  const missing = Object.values(NEEDS)
    .flat()
    .filter((name) => !isInstalled(name));
  if (missing.length > 0) install(missing);
  console.log("The system packages are installed. Next: npm ci");
} else advise();
