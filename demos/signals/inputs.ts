// Opens the visitor's sound file or microphone.
import { capture } from "../common/capture.ts";
import type { Feed } from "../common/page.ts";
import recorderUrl from "./recorder.ts?worker&url";
import { excerpt, RATE, SECONDS, type Sound } from "./sound.ts";

const MAX_MEGABYTES = 100;

export async function openFile([file]: File[]): Promise<Feed> {
  if (file.size > MAX_MEGABYTES * 1e6) throw new Error(`it is over the limit of ${MAX_MEGABYTES} MB`);
  const decoder = new OfflineAudioContext(1, 1, RATE);
  const audio = await decoder.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error("it is damaged, or has no sound that this browser can decode");
  });
  const channels = Array.from({ length: audio.numberOfChannels }, (_, channel) => audio.getChannelData(channel));
  const sound: Sound = { rate: RATE, channels };
  return { next: (isFirst) => (isFirst ? sound : undefined), close() {} };
}

async function recorderOf(context: AudioContext, stream: MediaStream): Promise<MessagePort> {
  await context.audioWorklet.addModule(recorderUrl);
  // With no output, nothing reaches the speakers.
  const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" } as const;
  const recorder = new AudioWorkletNode(context, "recorder", options);
  context.createMediaStreamSource(stream).connect(recorder);
  return recorder.port;
}

export async function openMicrophone(): Promise<Feed> {
  // A browser's clean-up for calls would take steady tones for noise.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await capture({ audio });
  // Firefox records only at the device's own rate, so the demo resamples.
  const context = new AudioContext();
  function close(): void {
    for (const track of stream.getTracks()) track.stop();
    if (context.state !== "closed") context.close();
  }
  const port = await recorderOf(context, stream).catch((error) => {
    close();
    throw error;
  });

  const rate = context.sampleRate;
  const ring = new Float32Array((SECONDS + 1) * rate);
  let recorded = 0;
  let isPaused = false;
  port.onmessage = ({ data }: MessageEvent<Float32Array>) => {
    if (!isPaused) for (const sample of data) ring[recorded++ % ring.length] = sample;
  };
  return {
    next(): Sound {
      // A little more than is shown, for the filters to start on.
      const count = Math.round((SECONDS + 0.1) * rate);
      return { rate, channels: [excerpt(ring, recorded - count, count)], isLive: true };
    },
    pause(pauses) {
      isPaused = pauses;
    },
    close,
  };
}
