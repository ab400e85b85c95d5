export { FormatError } from "../shared/errors.js";
export type { Saveable } from "./arrays.js";
export { type CsvTable, type ReadCsvOptions, readCsv, type WriteCsvOptions, writeCsv } from "./csv/csv.js";
export type { ReadOptions, Source, Target, WriteOptions } from "./files.js";
export { type MmreadOptions, type MmwriteOptions, mmread, mmwrite } from "./matrix-market/matrix-market.js";
export {
  type Archive,
  type LoadOptions,
  load,
  type SaveOptions,
  type SavezOptions,
  save,
  savez,
  savezCompressed,
} from "./numpy/numpy.js";
export { type ReadWavOptions, type Recording, readWav, type WriteWavOptions, writeWav } from "./wav/wav.js";
