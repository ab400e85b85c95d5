import { conformance, CONFORMANCE_GROUPS as GROUPS } from "brooklet/benchmark";
import { pictureShape } from "../common/device.ts";
import { drawShapes } from "../common/shapes.ts";

export const kernels = { source: GROUPS.map(({ source }) => source).join("\n\n") };
const GROUPS_A_FRAME = 2;
export const frames = Math.ceil(GROUPS.length / GROUPS_A_FRAME);
export const hint =
  "A column for each function, and a dot for each argument. The line is the most error that is allowed.";
export const controls = { zoom: { label: "Zoom", value: 1, range: [0.5, 4, 0.25] } };
export const panel = () => import("./report.ts");

const COLUMNS = GROUPS.flatMap(({ functions }) => functions).length;

export function start(gpu, settings) {
  const [height, width] = pictureShape(gpu);
  const state = { picture: gpu.zeros([height, width, 4], "uint8") };
  const checks = [];
  let [groups, shown] = [0, ""];
  function plot() {
    const up = (share) => height * (0.88 - 0.7 * Math.min(share * settings.zoom, 1.2));
    const dots = checks.flatMap(({ errors, bound }, column) =>
      errors.map((error, i) => {
        const share = error && error / bound;
        const [x, y] = [(width * (column + 1 + (0.7 * i) / errors.length)) / (COLUMNS + 1.7), up(share)];
        return [
          [x, y, x, y],
          [height / 230, 0, Math.min(2 * share, 1), 0.8],
        ];
      }),
    );
    const shapes = [
      [
        [0, up(1), width, up(1)],
        [0.7, 0, 0.67, 0.8],
      ],
      ...dots,
    ];
    return drawShapes([height, width], ...[0, 1].map((part) => gpu.stream(shapes.map((shape) => shape[part]))));
  }
  return {
    state,
    checks,
    frame() {
      const next = GROUPS.slice(groups, groups + GROUPS_A_FRAME);
      checks.push(...next.flatMap(({ name }) => conformance(gpu, name)));
      groups += next.length;
      if (shown !== `${groups} ${settings.zoom}`) state.picture.write(plot());
      shown = `${groups} ${settings.zoom}`;
      return state.picture;
    },
    figures() {
      const failed = checks.filter(({ passes }) => !passes).map(({ name }) => name);
      return {
        Conformance:
          failed.length > 0 ? `fails: ${failed.join(", ")}` : checks.length < COLUMNS ? "checking" : "passes",
      };
    },
  };
}
