// Brooklet moves the points and three.js draws them, on one context. They never leave the GPU.

import { createDevice } from "brooklet";
import * as THREE from "three";

export const COUNT = 200_000;

const SOURCE = `
  kernel void sow(out float3 p<>) { p = float3(random(1, 0), random(1, 1), random(1, 2)) * 50 - float3(25, 25, 0); }

  kernel void flow(float dt, float3 p<>, out float3 next<>) {
    next = p + dt * float3(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0 / 3 * p.z);
  }`;

/** Gives the function that draws a point for each texel of a three.js texture. */
export function painter(renderer: THREE.WebGLRenderer, positions: THREE.Texture): () => void {
  const material = new THREE.ShaderMaterial({
    uniforms: { positions: { value: positions } },
    vertexShader: `
      uniform sampler2D positions;
      varying vec3 colour;
      void main() {
        int width = textureSize(positions, 0).x;
        vec3 p = texelFetch(positions, ivec2(gl_VertexID % width, gl_VertexID / width), 0).xyz;
        colour = 0.25 * mix(vec3(0.15, 0.4, 1), vec3(1, 0.45, 0.15), p.z / 45.0);
        gl_Position = projectionMatrix * modelViewMatrix * vec4(p.x, p.z - 25.0, p.y, 1);
        gl_PointSize = 1.0;
      }`,
    fragmentShader: "varying vec3 colour; void main() { gl_FragColor = vec4(colour, 1); }",
    blending: THREE.AdditiveBlending,
    depthTest: false,
  });
  const points = new THREE.Points(new THREE.BufferGeometry(), material);
  points.geometry.setDrawRange(0, COUNT);
  points.frustumCulled = false;
  const scene = new THREE.Scene().add(points);
  scene.background = new THREE.Color("#05060c");
  const camera = new THREE.PerspectiveCamera(40, renderer.domElement.width / renderer.domElement.height);
  camera.position.z = 90;
  return () => {
    points.rotation.y += 0.003;
    renderer.render(scene, camera);
  };
}

export async function startSwarm(renderer: THREE.WebGLRenderer) {
  const gpu = await createDevice({ context: renderer.getContext() });
  const { sow, flow } = gpu.compile(SOURCE);
  const points = sow.over([COUNT])();
  const positions = points.texture({ width: 500 });
  const paint = painter(renderer, new THREE.ExternalTexture(positions.texture));
  function frame() {
    flow(0.005, points, points);
    positions.update();
    paint();
  }
  return { gpu, points, frame };
}
