import { pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";

export const kernels = await kernelsAt(new URL("julia.br", import.meta.url));
export const frames = 1;
export const hint = "Edit the kernel below, and drag in the picture.";
export const controls = { source: { value: kernels.source } };
export const panel = () => import("./editor.ts");

const SIGNATURE = "picture(float2 p<>, float time, float2 pointer, out float3 colour<>)";

/** The source's `picture` kernel. It is only ever compiled as Brook, which can do nothing but compute numbers. */
export function pictureOf(gpu, source) {
  const { picture } = gpu.compile(source, { file: "kernel", precision: "fast" });
  const kinds = picture?.parameters.map(({ role, type }) => `${role} ${type}`).join();
  if (kinds === "input float2,constant float,constant float2,output float3") return picture;
  throw new Error(`The source needs a kernel void ${SIGNATURE}`);
}

export function start(gpu, settings) {
  const shape = pictureShape(gpu);
  let [source, picture, time, pointer] = [kernels.source, pictureOf(gpu, kernels.source), 0, [0, 0]];
  return {
    state: {},
    drag(x, y) {
      pointer = [3.2 * x - 1.6, 2 * y - 1];
    },
    frame() {
      // The editor passes on only what compiles.
      if (source !== settings.source) [source, picture] = [settings.source, pictureOf(gpu, settings.source)];
      time += 1 / 30;
      return picture(gpu.iter(shape, [-1.6, -1], [1.6, 1]), time, pointer);
    },
  };
}
