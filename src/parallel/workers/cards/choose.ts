// Gives each of a pool's GPU processes a graphics card of its own.

import { existsSync, readdirSync, realpathSync } from "node:fs";
import { BackendError } from "brooklet";
import type { OpenOnCard } from "../execute.js";
import { oneCardLoader } from "./one-card-loader.js";
import { type Card, currentCard, listCards } from "./vulkan.js";

/** With a display, ANGLE draws on the display's card. NVIDIA's driver and Mesa's layer may hide the other cards. */
const EVERY_CARD = { DISPLAY: undefined, WAYLAND_DISPLAY: undefined, NODEVICE_SELECT: "1" };

async function withEnvironment<T>(changes: NodeJS.ProcessEnv, work: () => T): Promise<Awaited<T>> {
  const apply = (values: NodeJS.ProcessEnv): void => {
    for (const name of Object.keys(changes)) {
      if (values[name] === undefined) delete process.env[name];
      else process.env[name] = values[name];
    }
  };
  const before = { ...process.env };
  apply(changes);
  try {
    return await work();
  } finally {
    apply(before);
  }
}

/** How many cards Linux offers this process, whatever their drivers. A container's /sys lists the host's as well. */
function countDeviceFiles(): number {
  const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
  const isOnPci = (link: string): boolean => existsSync(link) && /\/[\da-f:]+\.\d$/.test(realpathSync(link));
  return Math.max(
    namesIn("/dev/dri").filter((name) => name.startsWith("renderD") && isOnPci(`/sys/class/drm/${name}/device`)).length,
    namesIn("/dev").filter((name) => /^nvidia\d+$/.test(name)).length,
  );
}

/** Each card once, in an order that every process agrees on. Discrete cards come first. */
function inOrder(listed: readonly Card[]): Card[] {
  const cards = listed.filter((card) => card === listed.find(({ id }) => id === card.id));
  return cards.sort((a, b) => Number(b.isDiscrete) - Number(a.isDiscrete) || (a.id < b.id ? -1 : 1));
}

/** A lone GPU worker takes the system's choice. With more workers than cards, the cards are dealt out in turn. */
export const openOnOwnCard: OpenOnCard = async ({ index, gpus }, open) => {
  if (gpus < 2) return { gpu: await open() };
  const refusal = (reason: string): BackendError =>
    new BackendError(`${gpus} GPU workers cannot have different cards: ${reason}`);
  const cards = inOrder(await withEnvironment(EVERY_CARD, listCards));
  const present = countDeviceFiles();
  if (present > 1 && cards.length < Math.min(gpus, present))
    throw refusal(
      `this machine has ${present}, but Vulkan lists ${cards.length}. Install koffi and a Vulkan driver for each, and let this user open their files in /dev`,
    );
  if (cards.length < 2) return { gpu: await open() };
  if (process.platform !== "linux") throw refusal("a card can be chosen only on Linux. Ask for one GPU");
  const card = cards[index % cards.length];
  const what = `${card.name} (${card.id})`;
  const gpu = await withEnvironment({ ...EVERY_CARD, BROOKLET_VULKAN_LOADER: oneCardLoader(card) }, open).catch(
    (error: Error) => Promise.reject(refusal(`${what} cannot be used. ${error.message}`)),
  );
  // ANGLE keeps to one card for a whole process, so a context that was made earlier would have decided.
  if (currentCard()?.id !== card.id) throw refusal(`the worker for ${what} was given another`);
  return { gpu, card: card.id };
};
