import "./fft.ts";
import "./filters.ts";
import "./planes.ts";
import "./recursive.ts";
import "./spectra.ts";
