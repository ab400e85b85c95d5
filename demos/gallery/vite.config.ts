import { join } from "node:path";
import { defineConfig, type Plugin } from "vite";
import { website } from "../../website/build/plugin.ts";

const page = (name: string) => `${import.meta.dirname}/${name}.html`;

/** Servers take a name that ends in .br for a file in Brotli, so kernels are inlined, or marked as plain. */
const isKernel = (path: string) => path.endsWith(".br");
const plainKernels: Plugin = {
  name: "plain kernels",
  configureServer({ middlewares }) {
    middlewares.use((request, response, next) => {
      if (isKernel(request.url ?? "")) response.setHeader("Content-Encoding", "identity");
      next();
    });
  },
};

export default defineConfig({
  plugins: [plainKernels, website(join(import.meta.dirname, "../.."))],
  base: "./",
  worker: { format: "es" },
  build: {
    outDir: "../../site",
    emptyOutDir: true,
    assetsInlineLimit: (path) => isKernel(path),
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
    rollupOptions: { input: [page("index"), page("demo")] },
  },
});
