// The libraries' own rows, on the CPU back end.
import { measureJob, TYPICAL_JOBS } from "../cv.js";
import { JOBS } from "../cv-jobs.js";
import { DECOMPOSITIONS } from "../decompositions.js";
import { smallSystems, solve } from "../linalg.js";
import { WARM_UP, withCpu, withMean } from "./shared.js";

const cvRows = TYPICAL_JOBS.map((name) => [
  `cv's ${name}`,
  { run: () => withCpu(1, (gpu) => measureJob(gpu, JOBS[name], WARM_UP)), targets: {} },
]);

const decompositionRows = Object.entries(DECOMPOSITIONS).map(([name, { run }]) => [
  name,
  { run: () => withCpu(1, (gpu) => run({ gpu }, WARM_UP)), targets: { "ml-matrix": 1 / 3 } },
]);

export const LIBRARIES = {
  "solve, 1024": { run: () => withCpu(1, (gpu) => solve({ gpu }, WARM_UP)), targets: { "ml-matrix": 1 / 4 } },
  "solve, 100,000 systems of 4×4": {
    run: () => withCpu(1, (gpu) => smallSystems({ gpu }, WARM_UP)),
    targets: { "ml-matrix": 1 / 5 },
  },
  ...Object.fromEntries(decompositionRows),
  ...withMean(cvRows, "cv's mean of eight", { "OpenCV.js": 1 }),
};
