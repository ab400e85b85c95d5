// The types that typed gpu.js programs name.

import type { Stream } from "brooklet";
import type { Input } from "./input.js";
import type { Kernel } from "./kernel.js";
import type { Texture } from "./texture.js";
import type { Internal } from "./unsupported.js";

// Values

type Width = 2 | 3 | 4;
type Vector = [number, number] | [number, number, number] | [number, number, number, number];
/** One, two or three axes of each type in a union. */
type Grid<Element> = Element extends unknown ? Element[] | Element[][] | Element[][][] : never;
type Picture = HTMLImageElement | HTMLVideoElement | HTMLCanvasElement | OffscreenCanvas | ImageBitmap | ImageData;
type IntegerArray = Uint8Array | Uint8ClampedArray | Uint16Array | Uint32Array | Int8Array | Int16Array | Int32Array;

export type Pixel = Record<"r" | "g" | "b" | "a", number>;

/** By default a row may be on any kind of buffer, since programs use this type for their own arrays too. */
export type TextureArrayOutput<Row = Float32Array> = Grid<number | Vector> | Row | Row[] | Row[][];

/** What a call returns. */
// biome-ignore lint/suspicious/noConfusingVoidType: a graphical kernel returns nothing
export type KernelOutput = TextureArrayOutput | Texture | number | void;

/** What a call takes. */
export type KernelVariable =
  | KernelOutput
  | (boolean | Input | Stream | Picture | HTMLImageElement[])
  | (IntegerArray | IntegerArray[] | IntegerArray[][] | Float64Array);

/** What a parameter is, inside a kernel. */
export type ThreadKernelVariable = TextureArrayOutput | number | boolean | Vector | Pixel | Pixel[][];

// biome-ignore lint/complexity/noBannedTypes: typed programs may return it
export type ThreadFunctionResult = number | number[] | number[][] | Vector | Pixel | Boolean;

export type OutputDimensions = [number] | [number, number] | [number, number, number] | Int32Array;
export type TextureDimensions = [number, number];
export interface IKernelXYZ extends Record<"x" | "y" | "z", number> {}
export interface IConstants extends Record<string, KernelVariable> {}
export interface IConstantsThis extends Record<string, ThreadKernelVariable> {}

// The names of types

export type GPUTextureType = "NumberTexture" | "MemoryOptimizedNumberTexture" | `ArrayTexture(${1 | Width})`;

export type GPUVariableType =
  | ("Number" | "Float" | "Integer" | "Boolean" | "Array" | `Array${"" | "1D" | "2D" | "3D"}(${Width})`)
  | (`HTML${"Canvas" | "Image" | "ImageArray" | "Video"}` | "OffscreenCanvas" | "ImageBitmap" | "ImageData")
  | GPUTextureType;

export interface ITypesList extends Record<string, GPUVariableType> {}
export type IKernelValueTypes = ITypesList;
export type IGPUArgumentTypes = ITypesList;

export interface IArgumentTypes {
  argumentNames: string[];
  argumentTypes: GPUVariableType[];
}

// Functions

/** A type for constants that nothing is known of. Unlike `object`, it fits any `this`. */
type Unknown = Record<never, never>;

export interface IKernelFunctionThis<Constants = Unknown> {
  thread: IKernelXYZ;
  output: IKernelXYZ;
  constants: Constants;
  color(red: number, green?: number, blue?: number, alpha?: number): void;
}

type Body<Args extends unknown[], Constants, Result> = (this: IKernelFunctionThis<Constants>, ...args: Args) => Result;

export type KernelFunction<Args extends ThreadKernelVariable[] = ThreadKernelVariable[], Constants = Unknown> = Body<
  Args,
  Constants,
  KernelOutput
>;

export type ThreadFunction<Args extends ThreadKernelVariable[] = ThreadKernelVariable[], Constants = Unknown> = Body<
  Args,
  Constants,
  ThreadFunctionResult
>;

/** A kernel's function, whatever its parameters and constants. */
export type AnyKernelFunction = Body<Internal[], Internal, KernelOutput>;

export type GPUFunction<Args extends ThreadKernelVariable[] = ThreadKernelVariable[], Constants = Unknown> =
  ThreadFunction<Args, Constants> | (IFunction | IGPUFunction | string[]);

export interface IGPUFunctionSettings {
  argumentTypes?: IGPUArgumentTypes | string[];
  returnType?: GPUVariableType;
}

/** Types are inferred, so only `name` and the type "Integer" matter here. */
export interface IFunctionSettings {
  name?: string;
  argumentTypes?: Record<string, string> | string[];
  returnType?: string;
  argumentNames?: string[];
  argumentSizes?: number[];
  constants?: IConstants;
  constantTypes?: IKernelValueTypes;
  output?: number[];
  loopMaxIterations?: number;
  debug?: boolean;
  isRootKernel?: boolean;
  isSubKernel?: boolean;
  useLegacyEncoder?: boolean;
}

export interface IFunction {
  source: string;
  settings: IFunctionSettings;
}

export interface IGPUFunction extends IFunctionSettings {
  source: string;
}

export interface IGPUNativeFunction extends IGPUFunctionSettings {
  name: string;
  source: string;
}

export type INativeFunction = IGPUNativeFunction;
export type IInternalNativeFunction = IGPUNativeFunction & IArgumentTypes;
export interface INativeFunctionList extends Record<string, INativeFunction> {}
// biome-ignore lint/complexity/noBannedTypes: any function will do
export interface FunctionList extends Record<string, Function> {}

// Settings

export type GPUMode = "gpu" | "async" | "cpu" | "dev";
export type GPUInternalMode = "webgl2" | "webgl" | "headlessgl" | "webasm" | "webgpu";
export type Precision = "single" | "unsigned";
export type Tactic = "speed" | "balanced" | "precision";

export interface IGPUSettings {
  mode?: GPUMode | GPUInternalMode;
  /** The most threads that the modes `cpu` and `webasm` use, as in `createDevice`. gpu.js has no such setting. */
  threads?: number;
  canvas?: object;
  context?: object;
  functions?: AnyKernelFunction[];
  nativeFunctions?: (IGPUNativeFunction | IInternalNativeFunction)[];
}

type Flag =
  | ("pipeline" | "immutable" | "graphical" | "asyncMode" | "dynamicOutput" | "dynamicArguments" | "debug")
  | ("optimizeFloatMemory" | "strictIntegers" | "useLegacyEncoder" | "fixIntegerDivisionAccuracy");

export interface IKernelSettings extends Partial<Record<Flag, boolean>> {
  output?: number[] | Int32Array | (Partial<IKernelXYZ> & { x: number });
  constants?: object;
  constantTypes?: ITypesList;
  nativeFunctions?: IGPUNativeFunction[];
  injectedNative?: string;
  subKernels?: ISubKernel[];
  randomSeed?: number;
  canvas?: Internal;
  context?: Internal;
  precision?: Precision;
  returnType?: GPUVariableType;
  loopMaxIterations?: number;
  poolSize?: number;
  pluginNames?: string[];
  onRequestFallback?: () => Kernel;
}

export interface IGPUKernelSettings extends IKernelSettings {
  argumentTypes?: ITypesList | GPUVariableType[];
  functions?: (FunctionList[string] | IFunction | IGPUFunction | string)[] | FunctionList;
  tactic?: Tactic;
  onRequestSwitchKernel?: Kernel;
}

export interface IDirectKernelSettings extends IKernelSettings {
  argumentTypes?: string[];
  functions?: string[] | IFunction;
}

// Kernels

export type IKernelRunShortcutBase<Result = KernelOutput> = ((...args: KernelVariable[]) => Result) & {
  exec(...args: KernelVariable[]): Promise<Result>;
} & Kernel;

export interface IKernelRunShortcut extends IKernelRunShortcutBase {}

/** A kernel whose arguments are those of its function. */
export type TypedKernel<Fn extends AnyKernelFunction> = ((
  ...args: Parameters<Fn>
  // biome-ignore lint/suspicious/noConfusingVoidType: a graphical kernel returns nothing
) => ReturnType<Fn>[] | ReturnType<Fn>[][] | ReturnType<Fn>[][][] | Texture | void) &
  IKernelRunShortcutBase;

type SubKernelFunction = (...args: Internal[]) => ThreadFunctionResult;

export interface ISubKernelObject extends Record<string, SubKernelFunction> {}
export interface ISubKernelArray extends Record<number, SubKernelFunction> {}
export interface ISubKernelsResults extends Record<string, KernelOutput> {}

export interface ISubKernel {
  /** What the kernel calls it. */
  name: string;
  source: string;
  /** The key of its result. */
  property: string | number;
  returnType?: string;
}

export interface IMappedKernelResult extends Record<string, KernelVariable> {
  result?: KernelVariable;
}

export interface IKernelMapRunShortcut<SubKernels>
  extends IKernelRunShortcutBase<Record<"result" | keyof SubKernels, KernelOutput>> {}

type FeatureFlag =
  | "kernelMap"
  | `is${"FloatRead" | "TextureFloat" | "DrawBuffers" | "IntegerDivisionAccurate" | "SpeedTacticSupported"}`;

export interface IKernelFeatures
  extends Record<FeatureFlag, boolean>,
    Record<`${"low" | "medium" | "high"}${"Int" | "Float"}Precision`, { rangeMax: number }> {
  channelCount: number;
  maxTextureSize: number;
}

export interface IKernelJSON {
  source?: string;
  settings: IJSONSettings;
  /** Only gpu.js writes these. */
  functionNodes?: object;
}

export interface IJSONSettings extends Omit<IGPUKernelSettings, "returnType"> {
  output: number[];
  constants?: IConstants;
  argumentNames?: string[];
  argumentsTypes?: GPUVariableType;
  returnType?: string;
  threadDim?: number[];
}

// Pipelines

/** Stands for a result while a pipeline is traced. It can only be passed to a kernel, or returned. */
export type IPipelineHandle = Internal;

export type PipelineFunction = (this: { constants: IConstantsThis }, ...args: IPipelineHandle[]) => IPipelineHandle;

export type PipelineResult = KernelOutput | KernelOutput[] | Record<string, KernelOutput>;

export interface IPipelineSettings {
  constants?: IConstants;
  /** Changes nothing here. */
  threads?: boolean;
}

interface PipelineMembers {
  /** Always "generic". */
  readonly executorKind: string;
  /** Always null. */
  readonly fallbackReason: string | null;
  /** Null until the first call. */
  readonly plan: object | null;
  /** Has the function traced again at the next call. */
  setConstants(constants: IConstants): this;
  destroy(): Promise<void>;
}

export interface IPipeline extends PipelineMembers {
  constants: IConstants;
  destroyed: boolean;
  call(args: KernelVariable[] | IArguments): Promise<PipelineResult>;
}

export interface IPipelineRunShortcut extends PipelineMembers {
  (...args: KernelVariable[]): Promise<PipelineResult>;
  pipeline: IPipeline;
  /** The mode that its kernels run in, or null until the first call. */
  readonly backend: string | null;
}

// These describe gpu.js's internals, and are here so that imports of them compile.

export type IGPUTextureSettings = Internal;
export type IPlugin = Internal;
export type IReason = Internal;
export type IDeclaration = Internal;
export type IFunctionBuilderSettings = Internal;
export type IFunctionNodeSettings = Internal;
export type IFunctionNodeMemberExpressionDetails = Internal;
export type IKernelValueSettings = Internal;
export type IWebGLKernelValueSettings = Internal;
