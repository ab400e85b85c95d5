// A driver can drop a whole batch of draws with no error, as ANGLE on Metal does, and a pooled texture then still holds
// an earlier result. So every batch has one more draw of one texel, a tick, which passes a count on only if it finds the
// count of the tick before. A read fetches the last count with the data.

import type { ArrayOf } from "../../../base/dtype.js";
import { times } from "../../../base/times.js";
import { CODECS, type Codec } from "../../../emit/glsl/codecs.js";
import type { Shader } from "../../../emit/glsl/printer.js";
import { Builder } from "../../../ir/core/builder.js";
import type { Value } from "../../../ir/core/nodes.js";
import { outOfMemory } from "../../buffer-pool.js";
import { bufferOperand, constantOperand } from "../../launch.js";
import type { Dialect } from "../compile/dialect.js";
import { extentOf, geometryOf } from "../memory/extent.js";
import type { Format } from "../memory/formats.js";
import type { Texture } from "../memory/textures.js";
import { read, readWithSpareRow } from "../memory/transfer.js";
import { Programs } from "../state/programs.js";
import type { QuadRenderer } from "./quad.js";

/** ANGLE on Metal submits a batch when it has 16 render passes, so one in every 16 is a tick. */
const MAX_UNTICKED = 15;
/** Draws into one target in a row share a pass. They are cheap, and a tick that ended the pass would not be. */
const SAME_PASS = 1 / 32;
/** A count is two bytes, which any format can hold. 0 is no count. */
const MAX_COUNT = 2 ** 16 - 1;

/** A shader sees the bytes of RGBA8 as fractions. */
const channelsOf = ({ format, count = 0 }: Texture): number[] =>
  [count & 255, count >> 8].map((byte) => (format.array === Uint8Array ? byte / 255 : byte));
export const countIn = (texel: ArrayOf): number => texel[0] + 256 * texel[1];
/** A count goes into a texture's spare row, or into the one texel of the ledger's own. */
export const rowOf = ({ hasSpareRow, height }: Texture): number => (hasSpareRow ? height : 0);

/** Its constants are the two channels to find and the two to write, how near a match must be, and the texel to look in. */
function tickShader({ Printer }: Dialect, version: 1 | 2, from: Codec["channel"], to: Codec["channel"]): Shader {
  const b = new Builder();
  const constant = (k: number): Value => b.source("constant", "float", 1, k);
  const texel = b.source("fetch", from, 0, 0, [b.convert(constant(5), version === 2 ? "int" : "float")]);
  const found = (k: number): Value => b.convert(b.source("channel", from, 0, k, [texel]), "float");
  const gap = (k: number): Value => b.op("abs", b.op("sub", found(k), constant(k)));
  const isFound = b.op("lt", b.op("add", gap(0), gap(1)), constant(4));
  const values = times(2, (k) => b.convert(b.select(isFound, constant(2 + k), b.const("float", 0)), to));
  const printer = new Printer([{ codec: CODECS[from], span: 0 }], geometryOf(1, 1), []);
  return printer.emit(b.finish(values), [{ codec: CODECS[to], values }]);
}

export class Ledger {
  readonly programs: Programs;
  readonly #shaders = new Map<string, Shader>();
  /** Ticks go back and forth between these, since a draw cannot read its own target. */
  readonly #texels: Texture[];
  /** Where the last tick went, if there has been one since the last read. */
  #head?: Texture;
  /** The target of the open render pass. */
  #target?: Texture;
  #count = 0;
  #unticked = 0;

  /**
   * llvmpipe may read a texture without waiting for a draw into it, if another draw has only sampled it. It always waits
   * for the last draw's target. So with `isSoftware` a tick is read before the data, which then is complete too.
   */
  constructor(
    readonly renderer: QuadRenderer,
    readonly dialect: Dialect,
    bytes: Format,
    readonly isSoftware: boolean,
  ) {
    const { textures } = renderer;
    this.programs = new Programs(textures.state);
    this.#texels = times(2, () => {
      const texel = textures.create(bytes, extentOf(1, geometryOf(1, 1)));
      if (texel) return texel;
      throw outOfMemory(4, "the system is out of memory");
    });
    // Any first draw needs this one, and the driver can link it while the kernel is being compiled.
    this.programs.start(this.shader("float", "float"));
  }

  /** Notes a draw into `targets`, or with none another write. Gives how much of a render pass it counts for. */
  note(targets?: readonly Texture[]): number {
    const only = targets?.length === 1 ? targets[0] : undefined;
    const share = only && only === this.#target ? SAME_PASS : 1;
    this.#target = only;
    this.#unticked += share;
    if (targets && !this.#head) {
      // One call and then a read must stay quick, and a tick in the draw's own render pass costs next to nothing.
      this.#draw(only?.hasSpareRow && !only.depth ? only : undefined);
    } else if (this.#unticked >= MAX_UNTICKED) this.#draw();
    return share;
  }

  /** Call it before anything that submits the work. With `isApart`, a tick in a spare row is not enough. */
  tick(isApart = false): void {
    if (this.#unticked > 0 || (isApart && this.#head?.hasSpareRow)) this.#draw();
  }

  /** Call it before a texture's spare row is cleared or deleted. */
  leave(texture: Texture): void {
    if (this.#head === texture) this.#draw();
    texture.count = 0;
  }

  /** Reads a texture, and says whether all batches since the last read have run. */
  read(texture: Texture, into: ArrayOf): boolean {
    const { textures } = this.renderer;
    let isWhole: boolean;
    if (texture.hasSpareRow) {
      // A second transfer would take as long as the first, so the count comes in the texture itself.
      if (!texture.count || this.#unticked > 0 || (this.#head ?? texture) !== texture) {
        this.leave(texture);
        this.#draw(texture);
      }
      isWhole = countIn(readWithSpareRow(textures, texture, into)) === texture.count;
    } else {
      const [head, texel] = [this.#draw(), new Uint8Array(4)];
      if (this.isSoftware) read(textures, head, new Uint8Array(4));
      read(textures, texture, into);
      read(textures, head, texel);
      isWhole = countIn(texel) === head.count;
    }
    if (!isWhole) texture.count = 0;
    this.restart();
    return isWhole;
  }

  /** The texture whose count stands for all the work so far. */
  latest(): Texture {
    this.tick();
    return this.#head ?? this.#draw();
  }

  /** Call it when a count has been found. With no work since, the next tick need not look for it. */
  found(count?: number): void {
    if (count === this.#count && this.#unticked === 0) this.restart();
  }

  /** Forgets the work so far, which has been found either whole or not. */
  restart(): void {
    this.#head = undefined;
    this.#unticked = 0;
  }

  /** The tick that reads a texture with one kind of channels, and draws into one with another. */
  shader(from: Codec["channel"], to: Codec["channel"]): Shader {
    const { version } = this.renderer.textures.state;
    const shader = this.#shaders.get(from + to) ?? tickShader(this.dialect, version, from, to);
    this.#shaders.set(from + to, shader);
    return shader;
  }

  dispose(): void {
    this.programs.clear();
    for (const texel of this.#texels) this.renderer.textures.destroy(texel);
  }

  #draw(target = this.#texels[Number(this.#head === this.#texels[0])]): Texture {
    // The first tick takes whatever it finds.
    const source = this.#head ?? this.#texels[1];
    const nearness = this.#head ? 2 ** -9 : 3;
    const [from, to] = [source, target].map(({ format }) => format.codec.channel);
    const shader = this.shader(from, to);
    target.count = this.#count = (this.#count % MAX_COUNT) + 1;
    const numbers = [...channelsOf(source), ...channelsOf(target), nearness, rowOf(source) * source.width];
    const operands = [bufferOperand("uint8", [], source), constantOperand("float32", numbers)];
    const parameters = { launch: { shape: [], count: 1, operands }, fragments: 1, firstLoop: 0, bound: 0 };
    const band = { page: 0, left: 0, bottom: rowOf(target), columns: 1, rows: 1, firstParts: [] };
    const program = this.programs.get(shader);
    // With no program, the read finds no count.
    if (typeof program !== "string") this.renderer.draw(shader, program, parameters, [target], band);
    this.#head = this.#target = target;
    this.#unticked = 0;
    return target;
  }
}
