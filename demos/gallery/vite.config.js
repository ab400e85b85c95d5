const page = (name) => `${import.meta.dirname}/${name}.html`;

export default {
  base: "./",
  build: {
    outDir: "../../site",
    emptyOutDir: true,
    chunkSizeWarningLimit: 700,
    rollupOptions: { input: [page("index"), page("demo")] },
  },
};
