// Makes ANGLE use one given card, on Linux, by giving it a Vulkan loader that lists no other.
//
// No setting can do that. ANGLE_PREFERRED_DEVICE and the loader's variables go by a card's model, so they cannot tell
// twins apart. Mesa's device-select layer goes by address, but in Mesa 22.3 it takes a card that does not match.

import { writeFileSync } from "node:fs";
import { aliasLibrary } from "./alias-library.js";
import { type Card, describe, type Handle, LOADER, loadKoffi, physicalDevices } from "./vulkan.js";

const CLOSE_ON_EXEC = 1;

/** Gives the loader's path, which is good in this process alone. */
export function oneCardLoader({ id }: Card): string {
  const koffi = loadKoffi();
  const vulkan = koffi.load(LOADER);
  const callback = (signature: string, body: (...args: never[]) => unknown): bigint =>
    koffi.address(koffi.register(body, koffi.pointer(koffi.proto(signature))));

  const list = callback("int List(uintptr_t, void *, void *)", (instance: Handle, count: unknown, devices: unknown) => {
    const device = physicalDevices(vulkan, instance).find((each) => describe(vulkan, each)?.id === id);
    koffi.encode(count, "uint32_t", device ? 1 : 0);
    if (devices && device) koffi.encode(devices, "uintptr_t", device);
    return 0;
  });
  const original = vulkan.func("uintptr_t vkGetInstanceProcAddr(uintptr_t, const char *)");
  const find = callback("uintptr_t Find(uintptr_t, const char *)", (instance: Handle, name: string) =>
    name === "vkEnumeratePhysicalDevices" ? list : original(instance, name),
  );

  // A library's symbols include those of the C library that it links to.
  const file = Number(vulkan.func("int memfd_create(const char *, uint32_t)")("vulkan", CLOSE_ON_EXEC));
  writeFileSync(file, aliasLibrary(LOADER, "vkGetInstanceProcAddr", find));
  return `/proc/self/fd/${file}`;
}
