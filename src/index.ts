export type { Stats } from "./backend/accounting.js";
export type { BackendName, DeviceInfo, Limits } from "./backend/backend.js";
export type { ProfileName, Tuning } from "./backend/profile.js";
export { type ArrayOf, type DType, promoteTypes, type ResultArray, TYPED_ARRAYS } from "./base/dtype.js";
export { broadcastShapes, formatShape, type Shape, sameShape, sizeOf } from "./base/shape.js";
export * from "./errors.js";
export type { Toolkit } from "./frontend/trace/api.js";
export { t } from "./frontend/trace/t.js";
export type { Traced, Untyped, Var } from "./frontend/trace/types.js";
export type { Axes, Operand, PadMode, TakeOptions } from "./runtime/arrays/types.js";
export type { Kernel, KernelArgument, KernelResult, ParameterInfo } from "./runtime/call/kernel.js";
export type { Kernels } from "./runtime/call/kernel-names.js";
export type { CompileOptions, Input, KernelModule, Matrix, TypedKernel, Vector } from "./runtime/call/module.js";
export type { Precision } from "./runtime/call/precision.js";
export type { ScanOptions } from "./runtime/call/scan-call.js";
export { createDevice, type DeviceOptions } from "./runtime/create-device.js";
export type { Device } from "./runtime/device.js";
export type { HostArray } from "./runtime/host/data.js";
/** @internal */
export { isOnHost, loopOnHost } from "./runtime/interop/host-loop.js";
export type { ImageOptions } from "./runtime/interop/images.js";
/** @internal */
export { addPoints } from "./runtime/interop/points.js";
export type { StreamTexture, TextureSource } from "./runtime/interop/textures.js";
export { type Nested, Stream } from "./runtime/stream.js";
