// Finds the principal components of 53,940 diamonds' measurements, and fits their prices by least squares.
import { type BackendName, createDevice } from "brooklet";
import { cov } from "brooklet/algorithms";
import { readCsv, savez } from "brooklet/io";
import { eigh, lstsq, matmul } from "brooklet/linalg";

const gpu = await createDevice({ backend: process.argv[2] as BackendName | undefined });
const names = ["carat", "depth", "table", "x", "y", "z"];
const file = new URL("data/diamonds.csv.gz", import.meta.url);
const { data } = await readCsv(gpu, file, { usecols: [...names, "price"] });
const measures = data.slice(null, [null, 6]);
const price = data.take(6, 1);

const standard = measures.sub(measures.mean(0)).div(measures.std(0, { ddof: 1 }));
const { eigenvalues, eigenvectors } = eigh(cov(standard, { rowvar: false }));
// The eigenvalues rise, so the main components are the last. Each is turned to grow with the carats.
const variances = eigenvalues.flip();
const components = eigenvectors.mul(eigenvectors.take(0, 0).sign()).flip(1).T;
const scores = matmul(standard, components.slice(0, 2).T);

const { x: coefficients, residuals } = lstsq(measures.concatenate(gpu.ones([price.size, 1]), 1), price);
const explained = residuals.div(price.var().mul(price.size)).rsub(1);

const shares = Array.from(await variances.div(variances.sum()).read());
console.log(`variance by component: ${shares.map((share) => `${(100 * share).toFixed(1)}%`).join(" ")}`);
for (const [i, value] of (await coefficients.read()).entries())
  console.log(`${(names[i] ?? "intercept").padEnd(9)} ${value.toFixed(2).padStart(9)}`);
console.log(`R² = ${(await explained.item()).toFixed(4)}`);
await savez("table.npz", { variances, components, scores, coefficients });
