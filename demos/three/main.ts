// npx vite demos/three

import { WebGLRenderer } from "three";
import { startSwarm } from "./swarm.ts";

const renderer = new WebGLRenderer({ canvas: document.querySelector("canvas") });

async function run() {
  const { gpu, frame } = await startSwarm(renderer);
  renderer.setAnimationLoop(() => renderer.getContext().isContextLost() || frame());
  await gpu.lost;
  renderer.setAnimationLoop(null);
  gpu.dispose();
}

renderer.domElement.addEventListener("webglcontextrestored", run);
run();
