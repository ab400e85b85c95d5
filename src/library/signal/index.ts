export type { Progress, ProgressOptions } from "../shared/progress.js";
export { complex, magnitude, phase } from "./complex.js";
export { type ConvolveOptions, convolve, correlate } from "./convolve.js";
export { type FftOptions, fft, fft2, ifft, ifft2, irfft, rfft } from "./fft.js";
export { findSignal, type Peak, type SearchOptions } from "./find-signal.js";
export { type FirOptions, firFilter, firwin } from "./fir.js";
export { istft, type StftOptions, stft } from "./stft.js";
export { getWindow, type WindowName, type WindowOptions } from "./windows.js";
