// Starts workers in a page that imports the ES modules of dist/browser, perhaps from a CDN.

import { scriptUrl, spawnWith } from "./web-workers.js";

export { cores, resolveModule } from "./web-workers.js";

const ENTRY = new URL("./pool-worker.js", import.meta.url);

let url: string | URL | undefined;

export const spawn = spawnWith(() => {
  // A worker's script must be of the page's origin, but what that script imports need not be.
  url ??= ENTRY.origin === location.origin ? ENTRY : scriptUrl(`import ${JSON.stringify(ENTRY)};`);
  return new Worker(url, { type: "module" });
});
