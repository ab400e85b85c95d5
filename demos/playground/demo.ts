// Draws whatever the visitor's `picture` kernel computes. The text is only ever compiled as Brook, never run as a script.
import { CompileError, type Device, type Kernel } from "brooklet";
import type { Controls, Settings, Simulation } from "../common/demo.ts";
import { pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { shadersDrawnBy } from "./shaders.ts";

export const kernels = await kernelsAt(new URL("julia.br", import.meta.url));
export const frames = 1;
export const hint = "Edit the kernel, and drag in the picture to move its pointer.";
export const controls = { source: { value: kernels.source } } satisfies Controls;

const SIGNATURE = "picture(float2 p<>, float time, float2 pointer, out float3 colour<>)";

/** What is wrong with a source, for the editor. */
export interface Fault {
  message: string;
  places: CompileError["diagnostics"];
}

function pictureOf(gpu: Device, source: string): Kernel {
  const { picture } = gpu.compile(source, { file: "kernel" });
  const kinds = picture?.parameters.map(({ role, type }) => `${role} ${type}`).join();
  if (kinds === "input float2,constant float,constant float2,output float3") return picture;
  throw new Error(`The source needs a kernel void ${SIGNATURE}`);
}

export function start(gpu: Device, settings: Settings<typeof controls>): Simulation {
  const shape = pictureShape(gpu);
  /** The last source that compiled. It goes on running while the visitor's has a fault. */
  let running: { source: string; picture: Kernel } | undefined;
  let tried: { source: string; fault?: Fault } | undefined;
  let time = 0;
  let pointer = [0, 0];

  function compile(source: string): Fault | undefined {
    if (tried?.source === source) return tried.fault;
    tried = { source };
    try {
      running = { source, picture: pictureOf(gpu, source) };
    } catch (error) {
      const { message } = error as Error;
      tried.fault = { message, places: error instanceof CompileError ? error.diagnostics : [] };
    }
    return tried.fault;
  }

  const draw = () => running?.picture(gpu.iter(shape, [-1.6, -1], [1.6, 1]), time, pointer) ?? gpu.zeros(shape);

  function point(x: number, y: number): void {
    pointer = [3.2 * x - 1.6, 2 * y - 1];
  }

  return {
    state: {},
    press: point,
    drag: point,
    frame() {
      compile(settings.source);
      time += 1 / 30;
      return draw();
    },
    actions: {
      check: (source: string) => ({ fault: compile(source), running: running?.source ?? "" }),
      shaders() {
        if (gpu.backend === "cpu") return "The CPU back end compiles the kernel to WebAssembly, so no GLSL runs.";
        if (!running) return "";
        const run = () => gpu.scope(() => void draw());
        // A first call may also draw to find out what the GPU can do.
        run();
        return shadersDrawnBy(run).join("\n\n");
      },
    },
  };
}
