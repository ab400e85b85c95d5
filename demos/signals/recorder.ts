// Runs on the browser's audio thread, and passes every block of the microphone's samples to the page.
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

class Recorder extends AudioWorkletProcessor {
  process([[samples]]: Float32Array[][]): boolean {
    if (samples) this.port.postMessage(samples);
    return true;
  }
}

registerProcessor("recorder", Recorder);

export {};
