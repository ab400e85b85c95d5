import { eyeAt, kernels } from "./demo.ts";
import { tablesOf, teapot } from "./mesh.ts";

const tables = Object.values(tablesOf(teapot(12)));

/** For `map`: the sum of some paths through each pixel of the teapot. */
export default function paths(gpu, { shape, count }, index) {
  return gpu.scope(() => {
    const [sum, scene] = [gpu.zeros([...shape, 4]), tables.map((rows) => gpu.stream(rows))];
    for (let i = 0; i < count; i++)
      kernels(gpu).trace(sum, ...scene, eyeAt(0.5, 0.35), 0.1, 4, false, index * count + i, sum);
    return sum.readSync();
  });
}
