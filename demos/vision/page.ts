// Opens videos and the camera, and hands their frames to the demo.
import { capture } from "../common/capture.ts";
import type { Feed, Page } from "../common/page.ts";

/** Plays a video that has its source. `release` lets go of that source. */
async function play(video: HTMLVideoElement, release: () => void): Promise<Feed> {
  function close(): void {
    video.removeAttribute("src");
    video.srcObject = null;
    video.load();
    release();
  }
  video.muted = video.loop = video.playsInline = true;
  const hasPicture = await video.play().then(
    () => video.videoWidth > 0,
    () => false,
  );
  if (!hasPicture) {
    close();
    throw new Error("it has no video that this browser can play");
  }
  return {
    // While a video goes back to its start, it has no frame to give.
    next: () => (video.readyState >= video.HAVE_CURRENT_DATA ? createImageBitmap(video) : undefined),
    pause(isPaused) {
      // `play` rejects if another pause comes before it has begun.
      if (isPaused) video.pause();
      else video.play().catch(() => {});
    },
    close,
  };
}

async function openFile([file]: File[]): Promise<Feed> {
  // The demo decodes a photograph itself, off the page's thread.
  if (!file.type.startsWith("video/")) return { next: (isFirst) => (isFirst ? file : undefined), close() {} };
  const video = document.createElement("video");
  const url = URL.createObjectURL(file);
  video.src = url;
  return play(video, () => URL.revokeObjectURL(url));
}

async function openCamera(): Promise<Feed> {
  const stream = await capture({ video: true });
  const video = document.createElement("video");
  video.srcObject = stream;
  return play(video, () => {
    for (const track of stream.getTracks()) track.stop();
  });
}

export const feeds: Page["feeds"] = { source: { file: openFile, live: { name: "camera", open: openCamera } } };
