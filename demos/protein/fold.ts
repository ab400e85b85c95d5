// A job for a pool or a cluster: see ../spread.ts.
import type { Device } from "brooklet";
import { sample } from "./demo.ts";
import { replicasOf } from "./replicas.ts";

/** For `map`: one replica's share of native contacts after some steps from a straight chain. */
export default function fold(gpu: Device, { count }: { count: number }, index: number): number {
  return gpu.scope(() => {
    const replica = replicasOf(gpu, sample.residues, 1, "extended", index);
    replica.run(count, { temperature: 0.7 });
    return replica.measure().totals.readSync()[2];
  });
}
