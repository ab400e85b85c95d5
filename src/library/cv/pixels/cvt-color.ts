import type { DType } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import * as cv from "../constants.js";
import { checkImage, depthOf, type Image, type Numeric, numericOf } from "../image.js";
import { imageKernels, pixelsOf } from "../kernels.js";
import narrow from "./colour.br";
import wide from "./colour-wide.br";
import { tableFor } from "./lab.js";

/** A function of colour.br or colour-wide.br, the swizzles of its input and output, and for HSV in bytes the range of the hue. */
type Conversion = readonly [code: string, take: string, give: string, byteHues?: number];

const CONVERSIONS: Readonly<Record<number, Conversion>> = {
  [cv.COLOR_RGB2RGBA]: ["same", "rgb", "rgba"],
  [cv.COLOR_RGBA2RGB]: ["same", "rgb", "rgb"],
  [cv.COLOR_RGB2BGRA]: ["same", "rgb", "bgra"],
  [cv.COLOR_RGBA2BGR]: ["same", "rgb", "bgr"],
  [cv.COLOR_RGB2BGR]: ["same", "rgb", "bgr"],
  [cv.COLOR_RGBA2BGRA]: ["same", "rgb", "bgra"],
  [cv.COLOR_BGR2GRAY]: ["toGrey", "bgr", "r"],
  [cv.COLOR_RGB2GRAY]: ["toGrey", "rgb", "r"],
  [cv.COLOR_GRAY2RGB]: ["same", "rrr", "rgb"],
  [cv.COLOR_GRAY2RGBA]: ["same", "rrr", "rgba"],
  [cv.COLOR_BGRA2GRAY]: ["toGrey", "bgr", "r"],
  [cv.COLOR_RGBA2GRAY]: ["toGrey", "rgb", "r"],
  [cv.COLOR_BGR2YCrCb]: ["toYCrCb", "bgr", "rgb"],
  [cv.COLOR_RGB2YCrCb]: ["toYCrCb", "rgb", "rgb"],
  [cv.COLOR_YCrCb2BGR]: ["fromYCrCb", "rgb", "bgr"],
  [cv.COLOR_YCrCb2RGB]: ["fromYCrCb", "rgb", "rgb"],
  [cv.COLOR_BGR2HSV]: ["toHSV", "bgr", "rgb"],
  [cv.COLOR_RGB2HSV]: ["toHSV", "rgb", "rgb"],
  [cv.COLOR_HSV2BGR]: ["fromHSV", "rgb", "bgr"],
  [cv.COLOR_HSV2RGB]: ["fromHSV", "rgb", "rgb"],
  [cv.COLOR_BGR2HSV_FULL]: ["toHSV", "bgr", "rgb", 256],
  [cv.COLOR_RGB2HSV_FULL]: ["toHSV", "rgb", "rgb", 256],
  [cv.COLOR_HSV2BGR_FULL]: ["fromHSV", "rgb", "bgr", 255],
  [cv.COLOR_HSV2RGB_FULL]: ["fromHSV", "rgb", "rgb", 255],
  [cv.COLOR_BGR2Lab]: ["toLab", "bgr", "rgb"],
  [cv.COLOR_RGB2Lab]: ["toLab", "rgb", "rgb"],
  [cv.COLOR_Lab2BGR]: ["fromLab", "rgb", "bgr"],
  [cv.COLOR_Lab2RGB]: ["fromLab", "rgb", "rgb"],
};

/** The conversions that only some dtypes have, since the range of their results is defined for no others. */
const DTYPES: Readonly<Record<string, readonly DType[]>> = {
  toYCrCb: ["uint8", "uint16", "float32"],
  fromYCrCb: ["uint8", "uint16", "float32"],
  ...Object.fromEntries(["toHSV", "fromHSV", "toLab", "fromLab"].map((name) => [name, ["uint8", "float32"]])),
};

/** CODE is the function to apply, on vectors of type RGB. TAKE and GIVE swizzle its input and output. */
const CONVERT = `
  kernel void convert(P pixel<>, float table[], out OUT r<>) {
  #if C == 4
    r = RGBA(CODE(RGB(pixel.TAKE), table), pixel.a).GIVE;
  #else
    r = RGBA(CODE(RGB(pixel.TAKE), table), WHITE).GIVE;
  #endif
  }`;

/** Converts between colour spaces. A `dstCn` of 4 adds alpha when converting from HSV, YCrCb or Lab. */
export function cvtColor<D extends DType>(src: Image<D>, code: number, dstCn = 0): Image<Numeric<D>> {
  checkArity("cvtColor", arguments, 3);
  const wanted = "a supported COLOR_ code: between RGB or BGR and grey, alpha, HSV, YCrCb or Lab";
  demand(typeof code === "number" && code in CONVERSIONS, "cvtColor", "code", wanted, code);
  const [conversion, take, usual, byteHues = 180] = CONVERSIONS[code];
  const [isBack, isGrey] = [conversion.startsWith("from"), take === "rrr"];
  checkImage("cvtColor", "src", src, { dtypes: DTYPES[conversion], channels: isGrey ? [1] : isBack ? [3] : [3, 4] });
  const give = dstCn === 4 && (isBack || isGrey) ? `${usual.slice(0, 3)}a` : usual;
  demand(dstCn === 0 || dstCn === give.length, "cvtColor", "dstCn", `0 or ${usual.length} for this code`, dstCn);
  const [gpu, { dtype, high }] = [src.device, depthOf(src)];
  const isWide = dtype !== "uint8" && dtype !== "float32";
  const scalar = isWide ? "int" : "float";
  const { convert } = imageKernels(src, (isWide ? wide : narrow) + CONVERT, {
    WHITE: dtype === "float32" ? 1 : high,
    RGB: `${scalar}3`,
    RGBA: `${scalar}4`,
    CODE: conversion,
    TAKE: take,
    GIVE: give,
    OUT: `${scalar}${give.length > 1 ? give.length : ""}`,
    HUES: dtype === "uint8" ? byteHues : 360,
  });
  return gpu.scope(() =>
    convert
      .lazy()(pixelsOf(src), gpu.stream(tableFor(conversion, dtype) ?? [0]))
      .astype(numericOf(src)),
  );
}
