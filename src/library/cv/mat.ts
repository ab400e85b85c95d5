// Conversions between streams and OpenCV.js's Mats.

import { ArgumentError, type Device, type DType, type Stream } from "brooklet";
import { checkArity, checkStreams, demand } from "../shared/checks.js";
import { CV_8U, CV_16S, CV_16U, CV_32F, CV_32S, CV_64F } from "./constants.js";
import { checkImage, type Image, numericOf, shapeOf } from "./image.js";

/** As much of OpenCV.js's `Mat` as is used here. */
export interface Mat {
  readonly rows: number;
  readonly cols: number;
  readonly data: Uint8Array;
  depth(): number;
  channels(): number;
  isContinuous(): boolean;
  ptr(row: number): Uint8Array;
  delete(): void;
}

/** As much of OpenCV.js's `cv` as is used here. */
export interface OpenCV<M extends Mat = Mat> {
  readonly Mat: new (rows: number, cols: number, type: number) => M;
}

/** The typed array for each of OpenCV's depths, from CV_8U to CV_64F. */
const ARRAYS = [Uint8Array, Int8Array, Uint16Array, Int16Array, Int32Array, Float32Array, Float64Array] as const;

/**
 * Copies a Mat, or a region of one, to the device. The caller still deletes the Mat.
 * CV_8S becomes int32.
 */
export function fromMat(gpu: Device, mat: Mat): Image {
  checkArity("fromMat", arguments, 2);
  demand(typeof gpu?.stream === "function", "fromMat", "gpu", "a device", gpu);
  demand(typeof mat?.isContinuous === "function", "fromMat", "mat", "a Mat of OpenCV.js", mat);
  const layout = { height: mat.rows, width: mat.cols, channels: mat.channels() };
  const Numbers = ARRAYS[mat.depth()];
  if (layout.height < 0 || !Numbers)
    throw new ArgumentError("fromMat: 'mat' must have two axes, and a depth up to CV_64F");
  const row = layout.width * layout.channels;
  const view = ({ buffer, byteOffset }: Uint8Array, count: number) =>
    new Numbers(buffer as ArrayBuffer, byteOffset, count);
  const isFlat = mat.isContinuous() && row * layout.height > 0;
  const data = isFlat ? view(mat.data, row * layout.height) : new Numbers(row * layout.height);
  if (!isFlat && row > 0) for (let y = 0; y < layout.height; y++) data.set(view(mat.ptr(y), row), y * row);
  return gpu.stream(data, shapeOf(layout));
}

/** A new Mat with the stream's numbers, for the caller to delete. It waits for the GPU. One axis makes a column. */
export function toMat<M extends Mat>(stream: Stream, cv: OpenCV<M>): M {
  checkArity("toMat", arguments, 2);
  checkStreams("toMat", { stream });
  demand(typeof cv?.Mat === "function", "toMat", "cv", "OpenCV.js, once it has loaded", cv);
  const depths: Partial<Record<DType, number>> = {
    uint8: CV_8U,
    uint16: CV_16U,
    int16: CV_16S,
    int32: CV_32S,
    float32: CV_32F,
    float64: CV_64F,
  };
  const { shape, size, dtype } = stream;
  const [rows = 1, cols = 1, channels = 1] = shape;
  stream.device.scope(() => {
    const image = shape.length > 3 ? stream : stream.device.ones([1, 1, channels], dtype);
    checkImage("toMat", "stream", image, { dtypes: Object.keys(depths) as DType[] });
  });
  const depth = depths[numericOf(stream)] as number;
  const mat = new cv.Mat(rows, cols, depth + 8 * (channels - 1));
  try {
    if (size > 0)
      stream.readSync(new ARRAYS[depth](mat.data.buffer as ArrayBuffer, mat.data.byteOffset, size) as never);
    return mat;
  } catch (error) {
    mat.delete();
    throw error;
  }
}
