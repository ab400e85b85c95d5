import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** The longest files start first, so that neither worker is left to finish one alone. */
class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) =>
      [/webgl2-libraries/, /webgl2\.test/, /docs|site|cpu|install/, /devices/, /./].findIndex((pattern) =>
        pattern.test(moduleId),
      );
    return files.toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  plugins: [
    {
      name: "sources as text",
      transform: (text, id) =>
        /\/((src|demos)\/.*\.br|glsl\/.*\.glsl)$/.test(id) ? `export default ${JSON.stringify(text)};` : null,
    },
  ],
  // A test that imports the source needs the source of this too, since the build renames properties.
  resolve: { alias: { "#platform": `${import.meta.dirname}/../src/platform/node.ts` } },
  test: {
    root: `${import.meta.dirname}/..`,
    include: ["tests/**/*.test.ts"],
    exclude: mode === "full" ? [] : ["tests/huge.test.ts"],
    tags: [
      { name: "slow", description: "Left out of `npm test`, and run by `test:slow` and `test:full`." },
      { name: "slow-webgl", description: "The suite's slow cases on WebGL, which CI has no time for." },
    ],
    // headless-gl cannot load in worker threads.
    pool: "forks",
    maxWorkers: 2,
    sequence: { sequencer: LongestFirst },
    // A library's case can take minutes to compile on the weakest devices.
    testTimeout: mode === "full" ? 600_000 : 120_000,
    hookTimeout: 120_000,
    // The tests run the package as it is built, with no second transform.
    server: { deps: { external: [/\/dist\//] } },
  },
}));
