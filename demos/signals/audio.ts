import { firFilter, firwin, getWindow, rfft } from "brooklet/signal";

const [RATE, BLOCK, FRAME, HOP, TAPS] = [16_000, 512, 512, 128, 101];

/** Plucked notes with their overtones, a gliding whistle and a little hiss. */
function tune(sample) {
  const t = (sample / RATE) % 60;
  const pitch = 220 * 2 ** ([0, 3, 7, 12, 10, 7, 5, 3][Math.floor(3 * t) % 8] / 12);
  let sum =
    0.003 * (Math.random() - 0.5) + 0.05 * Math.sin(2 * Math.PI * (5200 * t + 330 * Math.sin(1.5 * Math.PI * t)));
  for (let k = 1; k < 13; k++)
    sum += (0.4 / k) * Math.exp(-(1 + 0.4 * k) * ((3 * t) % 1)) * Math.sin(2 * Math.PI * k * pitch * t);
  return sum;
}

// A sound is `{ fill(block, first), close? }`.

export async function readSound(file) {
  const samples = (await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await file.arrayBuffer())).getChannelData(
    0,
  );
  return { fill: (block, first) => block.set(block.map((_, i) => samples[(first + i) % samples.length])) };
}

export async function openMicrophone() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const context = new AudioContext({ sampleRate: RATE });
  const analyser = context.createMediaStreamSource(stream).connect(new AnalyserNode(context, { fftSize: BLOCK }));
  const close = () => [...stream.getTracks().map((track) => track.stop()), context.close()];
  return { fill: (block) => analyser.getFloatTimeDomainData(block), close };
}

/** A spectrogram of the sound, after a low-pass filter. */
export function spectrogram(gpu, settings, { scroll }) {
  const state = {
    levels: gpu.zeros([FRAME / 2, 512]),
    history: gpu.zeros([TAPS - 1]),
    recent: gpu.zeros([BLOCK + FRAME]),
    window: getWindow(gpu, "hann", FRAME),
  };
  const { levels, history, recent, window } = state;
  let first = 0;
  function next() {
    const block = new Float32Array(BLOCK);
    if (settings.sound) settings.sound.fill(block, first);
    else block.set(block.map((_, i) => tune(first + i)));
    first += BLOCK;
    const filtered = firFilter(gpu.stream(block), firwin(gpu, TAPS, settings.cutoff, { sampleRate: RATE }), {
      history,
    });
    recent.write(recent.slice(BLOCK).concatenate(filtered).compute());
    const frames = recent.take(
      gpu
        .arange(HOP, BLOCK + 1, HOP)
        .expandDims(1)
        .add(gpu.arange(FRAME)),
    );
    return scroll(levels, rfft(frames.mul(window)), levels);
  }
  return { state, next };
}
