// These run each kernel, in few shapes. tests/decompositions.test.ts has the options, other shapes and bad input.
import { ArgumentError } from "brooklet";
import { eigvalsh, lstsq } from "brooklet/linalg";
import numpy from "../../reference/decompositions.json";
import { failure, withDoubles } from "../../support/check.ts";
import { checkEigh, checkFit, checkKinds, KINDS, near, random } from "../../support/decompositions.ts";
import { group } from "../../support/harness.ts";

const it = group("decompositions", ["slow-on-gpu"]);

it("factors are orthogonal and multiply back, at any rank and scale", (gpu) => {
  checkKinds(gpu, "float32", [[5, 5]]);
});

it("eigh works over several panels, and joins its halves on the device", (gpu) => {
  for (const make of [random, KINDS.constant]) checkEigh(gpu.stream(make(44, 44), [44, 44]), "44 × 44");
});

it("lstsq, pinv and matrixRank agree with NumPy in float64", (gpu) => {
  for (const name of ["tall", "columns in unlike units", "huge"]) checkFit(gpu, name);
});

it("each matrix of a stack gets its own reflections, in float64", async (gpu) => {
  const { a } = numpy.fits.square;
  const transposed = a.map((_, i) => a[5 * (i % 5) + Math.floor(i / 5)]);
  await withDoubles(gpu, () => {
    const stack = gpu.stream([...a, ...transposed], [2, 5, 5], "float64");
    near(eigvalsh(stack), [...numpy.eigenvalues.L, ...numpy.eigenvalues.U], 1e-14);
  });
});

it("NaN and infinities are refused", async (gpu) => {
  const { a, b } = numpy.fits.tall;
  for (const bad of [Number.NaN, Infinity])
    await failure(
      () => lstsq(gpu.stream(a.with(7, bad), [12, 5]), gpu.stream(b, [12, 2])),
      ArgumentError,
      /'a' holds NaN/,
    );
});
