// Keeps the sound's time, and adds the button that lets the visitor hear it.
import type { Feed, Page } from "../common/page.ts";
import { byId, element } from "../gallery/dom.ts";
import { openFile, openMicrophone } from "./inputs.ts";
import { Speakers } from "./speakers.ts";

/** Whether the demo is taking its sound from the microphone. */
let isMicrophone = false;

/** The microphone is never played: it would pick up its own sound, and howl. */
async function openMuted(): Promise<Feed> {
  const feed = await openMicrophone();
  return {
    ...feed,
    next(isFirst) {
      isMicrophone = true;
      return feed.next(isFirst);
    },
    close() {
      isMicrophone = false;
      feed.close();
    },
  };
}

export const feeds: Page["feeds"] = { sound: { file: openFile, live: { name: "microphone", open: openMuted } } };

export const mount: Page["mount"] = (_places, host) => {
  const button = element("button", { id: "listen" });
  const row = element("div", { hidden: true }, button);
  byId("controls").append(row);
  let speakers: Speakers | undefined;
  let isListening = false;
  let isPaused = false;
  /** The sound's time stood at `seconds` when the page's clock read `since`. */
  let seconds = 0;
  let since = performance.now();
  const now = () => seconds + (isPaused ? 0 : (performance.now() - since) / 1000);

  function update(): void {
    row.hidden = host.settings.view !== "sound";
    button.disabled = isMicrophone;
    if (row.hidden || button.disabled) isListening = false;
    button.textContent = isListening ? "Stop listening" : "Hear the filtered sound";
    if (isMicrophone) button.textContent = "Muted, so the microphone cannot howl";
    speakers?.close();
    speakers = isListening && !isPaused ? new Speakers((...range) => host.call("samples", ...range)) : undefined;
  }

  /** A request that a change of view or of back end has overtaken is no failure. */
  function report(error: Error): void {
    if (error.name === "AbortError" || row.hidden || !speakers) return;
    host.tell(button, error.message, "error");
    isListening = false;
    update();
  }

  button.onclick = () => {
    isListening = !isListening;
    host.tell(button);
    update();
  };
  return {
    onStart() {
      seconds = 0;
      since = performance.now();
      update();
    },
    onFrame() {
      if (row.hidden) return;
      if (button.disabled !== isMicrophone) update();
      speakers?.fill(now()).catch(report);
      host.call("seek", now()).catch(report);
    },
    onPause(pauses) {
      seconds = now();
      since = performance.now();
      isPaused = pauses;
      update();
    },
  };
};
