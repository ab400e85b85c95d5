const page = (name) => `${import.meta.dirname}/${name}.html`;

/** Servers take a name that ends in .br for a file in Brotli, so kernels are inlined, or marked as plain. */
const isKernel = (path) => path.endsWith(".br");
const plainKernels = {
  name: "plain kernels",
  configureServer({ middlewares }) {
    middlewares.use((request, response, next) => {
      if (isKernel(request.url)) response.setHeader("Content-Encoding", "identity");
      next();
    });
  },
};

export default {
  plugins: [plainKernels],
  base: "./",
  worker: { format: "es" },
  build: {
    outDir: "../../site",
    emptyOutDir: true,
    assetsInlineLimit: (path) => isKernel(path),
    chunkSizeWarningLimit: 700,
    rollupOptions: { input: [page("index"), page("demo")] },
  },
};
