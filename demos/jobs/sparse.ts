// A traveller boards a flight at random, again and again. How many flights does it take, on average, to get to Honolulu?
// From each airport it is one flight more than from wherever that one lands: t = 1 + P t, where P holds the chances.
// The file has I − P for the US flights of 2008, with the busiest airport first.
import { type BackendName, createDevice, type Stream } from "brooklet";
import { mmread, save } from "brooklet/io";
import { gmres } from "brooklet/linalg";

const gpu = await createDevice({ backend: process.argv[2] as BackendName | undefined });
const a = await mmread(gpu, new URL("data/flights.mtx.gz", import.meta.url));
const { x: flights, error } = await gmres(a, gpu.ones([a.shape[0]]));
if (error === undefined) throw new Error("the matrix is singular");
await save("hitting-times.npy", flights);

const show = async (value: Stream) => (await value.item()).toFixed(2);
console.log(`${a.shape[0]} airports, solved to ${Math.floor(-Math.log10(error))} digits`);
console.log(`flights to Honolulu from Atlanta: ${await show(flights.take(0))}`);
console.log(`from the nearest airport: ${await show(flights.min())}, and the furthest: ${await show(flights.max())}`);
gpu.dispose();
