// Starts workers in a page that a user's bundler has built.

import { spawnWith } from "./web-workers.js";

export { cores, resolveModule } from "./web-workers.js";

// Bundlers find the worker's script by this exact form.
export const spawn = spawnWith(() => new Worker(new URL("./worker-browser.js", import.meta.url), { type: "module" }));
