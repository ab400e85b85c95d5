// A Vulkan driver that passes lavapipe off as one graphics card: NAME, of the TYPE, on the PCI bus BUS unless that is 0.
// SERIAL is its UUID. It sets CARD_IN_USE when a device is made on it, or fails if it is the BROKEN_CARD.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

struct Structure { uint32_t type; Structure *next; uint32_t words[]; };
struct Extension { char name[256]; uint32_t version; };

static void *lavapipe(const char *name) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name); }

static void (*realProperties)(void *, uint32_t *);
static void (*realProperties2)(void *, Structure *);
static int (*realExtensions)(void *, const char *, uint32_t *, Extension *);
static int (*realCreate)(void *, void *, void *, void *);

static void disguise(uint32_t *properties) {
  properties[4] = TYPE;
  strcpy((char *)(properties + 5), NAME);
}

static void properties(void *device, uint32_t *out) {
  realProperties(device, out);
  disguise(out);
}

static void properties2(void *device, Structure *out) {
  realProperties2(device, out);
  disguise(out->words);
  for (Structure *each = out->next; each; each = each->next) {
    const uint32_t address[] = {0, BUS, 0, 0};
    if (each->type == 1000071004) memset(each->words, SERIAL, 16);
    if (each->type == 1000212000 && BUS) memcpy(each->words, address, sizeof address);
  }
}

static int extensions(void *device, const char *layer, uint32_t *count, Extension *out) {
  const uint32_t room = out ? *count : UINT32_MAX;
  const int result = realExtensions(device, layer, count, out);
  if (!BUS || *count == room) return result;
  if (out) out[*count] = {"VK_EXT_pci_bus_info", 2};
  ++*count;
  return result;
}

static int create(void *device, void *info, void *allocator, void *out) {
  const char serial[] = {'0' + SERIAL, 0};
  if (getenv("BROKEN_CARD") && !strcmp(getenv("BROKEN_CARD"), serial)) return -3;
  setenv("CARD_IN_USE", serial, 1);
  return realCreate(device, info, allocator, out);
}

template <class F> static void *wrap(F &real, void *found, F own) {
  real = (F)found;
  return (void *)own;
}

extern "C" int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  // Later versions would have the loader ask for more entry points.
  if (*version > 5) *version = 5;
  return ((int (*)(uint32_t *))lavapipe("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}

extern "C" void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  void *found = ((void *(*)(void *, const char *))lavapipe("vk_icdGetInstanceProcAddr"))(instance, name);
  if (!found) return nullptr;
  if (!strcmp(name, "vkGetPhysicalDeviceProperties")) return wrap(realProperties, found, properties);
  if (strstr(name, "vkGetPhysicalDeviceProperties2")) return wrap(realProperties2, found, properties2);
  if (!strcmp(name, "vkEnumerateDeviceExtensionProperties")) return wrap(realExtensions, found, extensions);
  if (!strcmp(name, "vkCreateDevice")) return wrap(realCreate, found, create);
  return found;
}
