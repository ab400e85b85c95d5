// npx vite demos/three

import { WebGLRenderer } from "three";
import { startSwarm } from "./swarm.ts";

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const renderer = new WebGLRenderer({ canvas });

async function run(): Promise<void> {
  const { gpu, frame } = await startSwarm(renderer);
  renderer.setAnimationLoop(() => renderer.getContext().isContextLost() || frame());
  await gpu.lost;
  renderer.setAnimationLoop(null);
  gpu.dispose();
}

canvas.addEventListener("webglcontextrestored", run);
run();
