// Asks Vulkan which graphics cards there are, and ANGLE, the GL inside headless-gl, which one it draws on.

import { createRequire } from "node:module";
import { dirname, join } from "node:path";

export interface Card {
  /** Its PCI address, or its UUID if it has none. The address comes first, since each driver makes up its own UUID. */
  readonly id: string;
  readonly name: string;
  readonly isDiscrete: boolean;
}

/** A Vulkan or EGL handle. */
export type Handle = number | bigint;

interface Library {
  func(signature: string): (...args: unknown[]) => Handle;
}

interface Koffi {
  load(path: string): Library;
  address(memory: unknown): bigint;
  proto(signature: string): unknown;
  pointer(type: unknown): unknown;
  register(callback: unknown, type: unknown): unknown;
  encode(pointer: unknown, type: string, value: unknown): void;
}

// koffi is optional, and a bundler must leave it alone.
const require = createRequire(import.meta.url);

export const LOADER = process.platform === "win32" ? "vulkan-1.dll" : "libvulkan.so.1";
/** The oldest version that ANGLE accepts. */
const VULKAN_1_1 = (1 << 22) | (1 << 12);
const [DISCRETE_GPU, CPU] = [2, 4];
const [EGL_DEVICE, EGL_VULKAN_PHYSICAL_DEVICE] = [0x322c, 0x34ab];

/** Each structure's `sType` and size, and the offsets of the fields that are used, on a 64-bit system. */
const APPLICATION = { type: 0, size: 48, apiVersion: 44 };
const INSTANCE = { type: 1, size: 64, application: 24 };
const PROPERTIES = { type: 1000059001, size: 840, apiVersion: 16, deviceType: 32, name: 36 };
const ID = { type: 1000071004, size: 64, uuid: 16 };
const PCI = { type: 1000212000, size: 32, domain: 16, bus: 20, device: 24, function: 28 };
const EXTENSION_SIZE = 260;

export const loadKoffi = (): Koffi => require("koffi");

function structure({ type, size }: { type: number; size: number }, next?: Buffer): Buffer {
  const memory = Buffer.alloc(size);
  memory.writeUInt32LE(type);
  if (next) memory.writeBigUInt64LE(loadKoffi().address(next), 8);
  return memory;
}

/** Vulkan gives a list in two calls: one for its length, and one for its items. */
function enumerate(itemSize: number, call: (count: Uint32Array, items: Buffer | null) => void): Buffer[] {
  const count = new Uint32Array(1);
  call(count, null);
  const items = Buffer.alloc(count[0] * itemSize);
  if (count[0] > 0) call(count, items);
  return Array.from({ length: count[0] }, (_, i) => items.subarray(i * itemSize, (i + 1) * itemSize));
}

const textAt = (memory: Buffer, at: number): string => memory.toString("utf8", at, memory.indexOf(0, at));

function addressOf(pci: Buffer): string {
  const hex = (at: number, digits: number): string => pci.readUInt32LE(at).toString(16).padStart(digits, "0");
  return `${hex(PCI.domain, 4)}:${hex(PCI.bus, 2)}:${hex(PCI.device, 2)}.${hex(PCI.function, 1)}`;
}

/** Gives nothing for a software rasteriser, or a card that is too old. */
export function describe(vulkan: Library, device: Handle): Card | undefined {
  const extensions = vulkan.func("int vkEnumerateDeviceExtensionProperties(uintptr_t, void *, void *, void *)");
  const hasAddress = enumerate(EXTENSION_SIZE, (count, items) => extensions(device, null, count, items)).some(
    (extension) => textAt(extension, 0) === "VK_EXT_pci_bus_info",
  );
  const pci = hasAddress ? structure(PCI) : undefined;
  const ids = structure(ID, pci);
  const properties = structure(PROPERTIES, ids);
  vulkan.func("void vkGetPhysicalDeviceProperties2(uintptr_t, void *)")(device, properties);
  const type = properties.readUInt32LE(PROPERTIES.deviceType);
  if (type === CPU || properties.readUInt32LE(PROPERTIES.apiVersion) < VULKAN_1_1) return undefined;
  const id = pci ? addressOf(pci) : ids.toString("hex", ID.uuid, ID.uuid + 16);
  return { id, name: textAt(properties, PROPERTIES.name), isDiscrete: type === DISCRETE_GPU };
}

export function physicalDevices(vulkan: Library, instance: Handle): Handle[] {
  const list = vulkan.func("int vkEnumeratePhysicalDevices(uintptr_t, void *, void *)");
  return enumerate(8, (count, items) => list(instance, count, items)).map((handle) => handle.readBigUInt64LE());
}

/** A card with two drivers is listed twice. The list is empty if koffi, Vulkan or a driver is missing. */
export function listCards(): Card[] {
  let vulkan: Library;
  try {
    vulkan = loadKoffi().load(LOADER);
  } catch {
    return [];
  }
  const [application, info, instance] = [structure(APPLICATION), structure(INSTANCE), new BigUint64Array(1)];
  application.writeUInt32LE(VULKAN_1_1, APPLICATION.apiVersion);
  info.writeBigUInt64LE(loadKoffi().address(application), INSTANCE.application);
  if (vulkan.func("int vkCreateInstance(void *, void *, void *)")(info, null, instance) !== 0) return [];
  try {
    return physicalDevices(vulkan, instance[0]).flatMap((device) => describe(vulkan, device) ?? []);
  } finally {
    vulkan.func("void vkDestroyInstance(uintptr_t, void *)")(instance[0], null);
  }
}

/** The card under the current context, on Linux. Gives nothing if ANGLE draws in software, or not through Vulkan. */
export function currentCard(): Card | undefined {
  const angle = loadKoffi().load(join(dirname(require.resolve("gl/package.json")), "build/Release/libGLESv2.so"));
  function query(name: string, object: Handle, attribute: number): Handle {
    const value = new BigUint64Array(1);
    angle.func(`uint32_t ${name}(uintptr_t, int, void *)`)(object, attribute, value);
    return value[0];
  }
  const display = angle.func("uintptr_t EGL_GetCurrentDisplay()")();
  const device = query("EGL_QueryDisplayAttribEXT", display, EGL_DEVICE);
  const physical = device && query("EGL_QueryDeviceAttribEXT", device, EGL_VULKAN_PHYSICAL_DEVICE);
  return physical ? describe(loadKoffi().load(LOADER), physical) : undefined;
}
