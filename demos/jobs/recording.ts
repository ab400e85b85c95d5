// Cleans an electrocardiogram, lowers its sampling rate, and finds its spectrum.
// Run it with `npx tsx demos/jobs/recording.ts [backend]`. It saves recording.wav and spectrum.npz in the current folder.
import { type BackendName, createDevice } from "brooklet";
import { readWav, savez, writeWav } from "brooklet/io";
import { butter, resamplePoly, sosfiltfilt, welch } from "brooklet/signal";

const NEW_RATE = 100;

const gpu = await createDevice({ backend: process.argv[2] as BackendName | undefined });
const { rate, data } = await readWav(gpu, new URL("data/ecg.wav.gz", import.meta.url));
const millivolts = data.div(200);

// Below 0.5 Hz is the drift of the electrodes, and above 40 Hz are muscles and the hum of the mains.
const sos = butter(4, [0.5, 40], { btype: "bandpass", fs: rate, output: "sos" });
const clean = resamplePoly(sosfiltfilt(sos, millivolts), NEW_RATE, rate);
const { f, Pxx } = welch(clean, { fs: NEW_RATE, nperseg: 1024 });

console.log(`${data.size} samples at ${rate} Hz became ${clean.size} at ${NEW_RATE} Hz`);
console.log(`The strongest frequency is ${(await f.take(Pxx.argmax()).item()).toFixed(2)} Hz`);
await writeWav("recording.wav", NEW_RATE, clean);
await savez("spectrum.npz", { f, Pxx });
gpu.dispose();
