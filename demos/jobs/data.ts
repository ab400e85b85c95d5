// Loads a table of 53,940 diamonds, prints it, saves it as a NumPy archive, and loads that again.
import { type BackendName, createDevice } from "brooklet";
import { load, readCsv, savezCompressed } from "brooklet/io";

const gpu = await createDevice({ backend: process.argv[2] as BackendName | undefined });

const file = new URL("data/diamonds.csv.gz", import.meta.url);
const table = await readCsv(gpu, file, { usecols: ["carat", "depth", "table", "price"] });
console.log(table.columns.join(", "));
console.log(table.data);

await savezCompressed("diamonds.npz", { data: table.data, perCarat: table.column("price").div(table.column("carat")) });

const { data, perCarat } = await load(gpu, "diamonds.npz");
console.log(`diamonds.npz holds ${data.shape[0]} rows`);
console.log(`A carat costs $${(await perCarat.mean().item()).toFixed(0)} on average`);
gpu.dispose();
