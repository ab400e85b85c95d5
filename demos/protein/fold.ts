import { replicasOf, sample } from "./demo.ts";

/** For `map`: one replica's share of native contacts after some steps from a straight chain. */
export default function fold(gpu, { count }, index) {
  return gpu.scope(() => {
    const replica = replicasOf(gpu, sample, 1, "extended", index);
    replica.run(count, { temperature: 0.7 });
    return replica.measure().totals.readSync()[2];
  });
}
