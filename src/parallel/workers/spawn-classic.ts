// Starts workers in a page that loads the classic scripts of dist/browser. A page that is opened from a file can fetch
// nothing for a worker, so the worker's script is made from the text of the code that the page already has.

import { scriptUrl, spawnWith } from "./web-workers.js";

export { cores, resolveModule } from "./web-workers.js";

/** The text of a script that runs this module. scripts/formats/classic.js puts the function in scope. */
declare function scriptThatRuns(name: string): string;

let url: string | undefined;

export const spawn = spawnWith(() => {
  url ??= scriptUrl(scriptThatRuns("pool-worker.js"));
  return new Worker(url);
});
