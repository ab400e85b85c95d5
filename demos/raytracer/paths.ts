// A job for a pool or a cluster: see ../spread.ts.
import type { Device } from "brooklet";
import { kernels } from "./demo.ts";
import { teapot } from "./mesh.ts";
import { tablesOf, upload } from "./tree.ts";

const tables = tablesOf(teapot(12));
const camera = { eye: [1.441, 1.417, 2.638], target: [0, 0.4, 0], focalLength: 1.9 };

/** For `map`: the sum of some paths through each pixel of the teapot. */
export default function paths(gpu: Device, { shape, count }: { shape: number[]; count: number }, index: number) {
  return gpu.scope(() => {
    const sum = gpu.zeros([...shape, 4]);
    const { nodes, triangles, normals } = upload(gpu, tables);
    for (let i = 0; i < count; i++)
      kernels(gpu).trace(sum, nodes, triangles, normals, camera, 0.1, 4, false, index * count + i, sum);
    return sum.readSync();
  });
}
