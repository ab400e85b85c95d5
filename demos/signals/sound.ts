// The sounds that the demo plays: a tune of its own, a file's, or the microphone's.

/** Samples a second. Every sound is brought to this rate. */
export const RATE = 16_000;
/** How much of a sound the picture shows. */
export const SECONDS = 4;

export interface Sound {
  rate: number;
  channels: Float32Array[];
  /** The microphone's sound is its last few seconds. Any other plays in a loop. */
  isLive?: boolean;
}

/** Plucked notes with their overtones, a gliding whistle and a little hiss, at `t` seconds. It repeats every 8. */
function tuneAt(t: number): number {
  const pitch = 220 * 2 ** ([0, 3, 7, 12, 10, 7, 5, 3][Math.floor(3 * t) % 8] / 12);
  const age = (3 * t) % 1;
  // A note that began or ended at once would click.
  const envelope = Math.min(50 * age, 1, 10 * (1 - age));
  let note = 0;
  for (let k = 1; k <= 12; k++) note += (Math.exp(-(1 + 0.4 * k) * age) * Math.sin(2 * Math.PI * k * pitch * t)) / k;
  const whistle = Math.sin(2 * Math.PI * (5200 * t + 330 * Math.sin(1.5 * Math.PI * t)));
  return 0.4 * envelope * note + 0.02 * whistle + 0.003 * (Math.random() - 0.5);
}

export const tune = (): Sound => ({
  rate: RATE,
  channels: [Float32Array.from({ length: 8 * RATE }, (_, i) => tuneAt(i / RATE))],
});

/** `count` samples from `first` on, of a loop that has always been playing. */
export function excerpt(loop: Float32Array, first: number, count: number): Float32Array {
  const samples = new Float32Array(count);
  const start = (first % loop.length) + loop.length;
  for (let i = 0; i < count; i++) samples[i] = loop[(start + i) % loop.length];
  return samples;
}
