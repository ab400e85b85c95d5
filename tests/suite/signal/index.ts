import "./fft.ts";
import "./filters.ts";
