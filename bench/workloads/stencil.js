import { BLUR, blurShader } from "brooklet/benchmark";
import { brooklet, gpuJs, javascript } from "../contenders.js";
import { noise, race } from "../measure.js";

const SIZE = 2048;

const GPU_JS = `function (g) {
  const x = this.thread.x, y = this.thread.y;
  const l = Math.max(x - 1, 0), r = Math.min(x + 1, ${SIZE - 1}), u = Math.max(y - 1, 0), d = Math.min(y + 1, ${SIZE - 1});
  return (g[u][l] + g[u][r] + g[d][l] + g[d][r] + 2 * (g[u][x] + g[d][x] + g[y][l] + g[y][r]) + 4 * g[y][x]) * 0.0625;
}`;

function blurOf(g) {
  const result = new Float32Array(g.length);
  for (let y = 0; y < SIZE; y++) {
    const [u, m, d] = [Math.max(y - 1, 0) * SIZE, y * SIZE, Math.min(y + 1, SIZE - 1) * SIZE];
    for (let x = 0; x < SIZE; x++) {
      const l = Math.max(x - 1, 0);
      const r = Math.min(x + 1, SIZE - 1);
      const edges = g[u + x] + g[d + x] + g[m + l] + g[m + r];
      result[m + x] = (g[u + l] + g[u + r] + g[d + l] + g[d + r] + 2 * edges + 4 * g[m + x]) / 16;
    }
  }
  return result;
}

export function stencil({ gpu, raw, peers }) {
  const g = noise(SIZE * SIZE, 4);
  const stream = gpu.stream(g, [SIZE, SIZE]);
  const blur = gpu.compile(BLUR).blur.over(stream.shape);
  const textures = [undefined, g].map((data) => raw.texture(SIZE / 4, SIZE, data));
  const draw = blurShader(raw, SIZE);
  const contenders = [brooklet(() => blur(stream), [stream]), raw.contender(() => draw(...textures), textures)];
  if (peers) {
    const settings = gpuJs(peers, (settings, resident) => {
      const image = resident(g, [SIZE, SIZE]);
      const run = peers.gpu.createKernel(GPU_JS, { ...settings, output: [SIZE, SIZE] });
      return () => run(image);
    });
    contenders.push(
      ...settings,
      javascript(() => blurOf(g)),
    );
  }
  return race(contenders, { expected: blurOf(g) });
}
