/** How scalars are held in a texel. */
export interface Codec {
  /** The type of the texel's channels. */
  readonly channel: "float" | "int" | "uint";
  /** The scalars in a texel: four, or one that is spread over four bytes. */
  readonly scalars: 1 | 4;
  /** GLSL functions from a texel to four numbers and back. */
  readonly decode: string;
  readonly encode: string;
}

const PLAIN = { scalars: 4, decode: "", encode: "" } as const;
const BYTES = { channel: "float", decode: "decodeBytes", encode: "encodeBytes" } as const;

export const CODECS = {
  float: { ...PLAIN, channel: "float" },
  int: { ...PLAIN, channel: "int" },
  uint: { ...PLAIN, channel: "uint" },
  byte: { ...BYTES, scalars: 4 },
  /** Floats on a WebGL2 driver that cannot draw into them. */
  floatBits: { channel: "uint", scalars: 4, decode: "uintBitsToFloat", encode: "floatBitsToUint" },
  /** On WebGL1, integers, and floats where there are no float textures. */
  word: { ...BYTES, scalars: 1 },
} as const satisfies Record<string, Codec>;
