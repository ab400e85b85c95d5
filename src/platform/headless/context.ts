// Gets a context from headless-gl, with or without a display.

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { machine, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isMainThread } from "node:worker_threads";
import { BackendError } from "../../errors.js";
import type { Version } from "../surface.js";
import { quietly } from "./quiet.js";

/** Calls into ANGLE, the GL inside headless-gl, that its wrapper lacks or breaks. They act on the current context. */
export interface Angle {
  drawBuffers(count: number, buffers: Uint32Array): void;
  getResetStatus(): number;
  getString(name: number): string | null;
  requestExtension(name: string): void;
}

interface Koffi {
  load(path: string): { func(signature: string): never };
}

type CreateContext = () => WebGL2RenderingContext | null;

// Both packages are optional, and a bundler must leave them alone.
const require = createRequire(import.meta.url);

const LIBRARY = { darwin: "libGLESv2.dylib", win32: "libGLESv2.dll" }[process.platform as string] ?? "libGLESv2.so";
const VULKAN = "libvulkan.so.1";

const BUILD_GL = "it builds with python3, make and g++";
const INSTALL_GL = `Install it with \`npm install --include=optional gl@9.0.0-rc.10 koffi\`; ${BUILD_GL}`;
const REBUILD_GL = `Build it with \`npm rebuild gl --ignore-scripts=false\`; ${BUILD_GL}`;
const INSTALL_KOFFI = "With no display it needs the optional package koffi: `npm install --include=optional koffi`";
const INSTALL_DRIVER =
  process.platform === "linux"
    ? "Install a Vulkan driver; on Debian or Ubuntu: `apt-get install libvulkan1 mesa-vulkan-drivers libx11-6 libxext6 libxcb1 libdrm2`"
    : "Install or update the graphics driver";
const SET_TMPDIR = "With no display it needs a temporary folder; set TMPDIR to one that can be written";
const CALL_FIRST = "With no display, createDevice() must also come before any context of your own from gl";

let angle: Angle | undefined;

const firstLine = (error: unknown): string => (error as Error).message.split("\n")[0].replace(/ Tried:$/, "");

function findVulkan(): string | undefined {
  // A pool's worker brings a loader that lists only its own card.
  if (process.env.BROOKLET_VULKAN_LOADER) return process.env.BROOKLET_VULKAN_LOADER;
  const system = [
    `/usr/lib/${machine()}-linux-gnu`,
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/lib",
    "/run/opengl-driver/lib",
  ];
  const folders = [...(process.env.LD_LIBRARY_PATH?.split(":") ?? []), ...system].filter((folder) =>
    folder.startsWith("/"),
  );
  return folders.map((folder) => join(folder, VULKAN)).find(existsSync);
}

const libraryPath = (): string => join(dirname(require.resolve("gl/package.json")), "build", "Release", LIBRARY);

function loadGl(version: Version): CreateContext {
  try {
    const create = require("gl");
    return () => create(1, 1, { createWebGL2Context: version === 2, depth: false });
  } catch (cause) {
    const cure = (cause as NodeJS.ErrnoException).code === "MODULE_NOT_FOUND" ? INSTALL_GL : REBUILD_GL;
    const reason = `the optional package gl, which gives Node WebGL, cannot be loaded (${firstLine(cause)})`;
    throw new BackendError(`${reason}. ${cure}`, { cause });
  }
}

/** Without koffi a context has one draw buffer, and needs a display. */
function loadKoffi(): Koffi | undefined {
  try {
    return require("koffi");
  } catch {
    return undefined;
  }
}

function bindAngle(path: string): void {
  const library = loadKoffi()?.load(path);
  angle = library && {
    drawBuffers: library.func("void glDrawBuffers(int, const uint32_t *)"),
    getResetStatus: library.func("uint32_t glGetGraphicsResetStatusEXT()"),
    getString: library.func("const char *glGetString(uint32_t)"),
    requestExtension: library.func("void glRequestExtensionANGLE(const char *)"),
  };
}

/** The direct calls, or nothing where koffi or the library cannot be had. */
export function loadAngle(): Angle | undefined {
  try {
    if (!angle) bindAngle(libraryPath());
  } catch {
    // A caller's context may come from a copy of gl that cannot be found from here.
  }
  return angle;
}

/** The folder that ANGLE was loaded through. It looks there again on each try, until it has a display. */
let linkFolder: string | undefined;

function makeLinkFolder(): string | undefined {
  // A container with a read-only root still has /dev/shm.
  const fresh = [tmpdir(), "/dev/shm"].map((parent) => resolve(parent, `brooklet-${randomUUID()}`));
  for (const folder of linkFolder ? [linkFolder] : fresh) {
    try {
      mkdirSync(folder, { mode: 0o700 });
      linkFolder = folder;
      return folder;
    } catch {
      // With a display, no folder is needed.
    }
  }
  return undefined;
}

/** ANGLE looks for the Vulkan loader only beside itself, so it is loaded through a link in a folder that has both. */
function withVulkanBeside<T>(work: () => T): T {
  const folder = makeLinkFolder();
  try {
    const library = folder ? join(folder, LIBRARY) : libraryPath();
    const vulkan = findVulkan();
    if (folder) symlinkSync(libraryPath(), library);
    if (folder && vulkan) symlinkSync(vulkan, join(folder, VULKAN));
    // This must throw if a system library is missing: gl would crash the process.
    if (!angle) bindAngle(library);
    return work();
  } catch (cause) {
    throw new BackendError(`headless-gl cannot start (${firstLine(cause)}). ${INSTALL_DRIVER}`, { cause });
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

function withEnvironment<T>(changes: NodeJS.ProcessEnv, work: () => T): T {
  const apply = (values: NodeJS.ProcessEnv): void => {
    for (const name of Object.keys(changes)) {
      if (values[name] === undefined) delete process.env[name];
      else process.env[name] = values[name];
    }
  };
  const before = { ...process.env };
  apply(changes);
  try {
    return work();
  } finally {
    apply(before);
  }
}

/** A display that is named but dead would fail Vulkan too, and Mesa's layer for choosing among screens complains. */
const NO_DISPLAY = {
  ANGLE_DEFAULT_PLATFORM: "vulkan",
  DISPLAY: undefined,
  WAYLAND_DISPLAY: undefined,
  NODEVICE_SELECT: "1",
};

/** The environment that gave the first context. ANGLE keeps that display for the whole process. */
let route: NodeJS.ProcessEnv | undefined;

/** Whether the program loaded gl itself, and so may have loaded ANGLE where no Vulkan loader is beside it. */
let wasGlLoaded: boolean | undefined;

function open(create: CreateContext, routes: readonly NodeJS.ProcessEnv[]): WebGL2RenderingContext | undefined {
  for (const changes of routes) {
    const gl = withEnvironment(changes, create);
    if (!gl) continue;
    route = changes;
    return gl;
  }
  return undefined;
}

/** ANGLE prints each route that fails, even when the next one works, and names no cure. */
function openOnLinux(create: CreateContext): WebGL2RenderingContext | undefined {
  const routes = [...(process.env.DISPLAY ? [{}] : []), ...(angle ? [NO_DISPLAY] : [])];
  // A library's symbols include those of the C library that it links to, whichever that is.
  const c = loadKoffi()?.load(libraryPath());
  if (!c) return open(create, routes);
  return quietly({ dup: c.func("int dup(int)"), dup2: c.func("int dup2(int, int)") }, () => open(create, routes));
}

function cures(): string[] {
  if (process.platform !== "linux") return [INSTALL_DRIVER];
  const known = [...(angle ? [] : [INSTALL_KOFFI]), ...(linkFolder ? [] : [SET_TMPDIR])];
  if (known.length > 0 && findVulkan()) return known;
  return [INSTALL_DRIVER, ...known, ...(wasGlLoaded ? [CALL_FIRST] : [])];
}

export function createHeadlessContext(version: Version): WebGL2RenderingContext {
  // gl is built on Node's own C++ interface. Bun refuses it, and merely loading it ends a process of Deno.
  const runtime = process.versions.deno ? "Deno" : process.versions.bun && "Bun";
  if (runtime)
    throw new BackendError(
      `${runtime} has no WebGL, and cannot load the package gl, which gives it to Node. Use Node or a browser for the GPU, or ask for the CPU with createDevice({ backend: "cpu" }) or createPool({ gpus: 0 })`,
    );
  if (!isMainThread)
    throw new BackendError("headless-gl cannot load in a worker thread. Use the main thread or a child process");
  wasGlLoaded ??= Object.keys(require.cache).some((path) => path.endsWith("/gl/index.js"));
  const create = loadGl(version);
  const gl =
    route || process.platform !== "linux" ? open(create, [route ?? {}]) : withVulkanBeside(() => openOnLinux(create));
  if (!gl) throw new BackendError(`headless-gl found no driver that gives WebGL${version}. ${cures().join(". ")}`);
  return gl;
}
