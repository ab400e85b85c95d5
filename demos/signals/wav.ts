// Reads a WAV file in Node. A page has the browser decode its files instead.
import { createDevice } from "brooklet";
import { resamplePoly } from "brooklet/signal";
import { RATE, type Sound } from "./sound.ts";

export async function readSound([file]: File[]): Promise<Sound> {
  const { readWav } = await import("brooklet/io");
  const cpu = await createDevice({ backend: "cpu" });
  try {
    const { rate, data } = await readWav(cpu, await file.arrayBuffer(), { normalize: true });
    if (data.size === 0) throw new Error("it has no samples");
    const samples = resamplePoly(data.reshape([data.shape[0], -1]), RATE, rate);
    const channels = Array.from({ length: samples.shape[1] }, (_, channel) => samples.take(channel, 1).read());
    return { rate: RATE, channels: await Promise.all(channels) };
  } finally {
    cpu.dispose();
  }
}
