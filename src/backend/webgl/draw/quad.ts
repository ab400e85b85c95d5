import { sizeAt } from "../../../base/shape.js";
import type { Shader, Uniform } from "../../../emit/glsl/printer.js";
import { DOMAIN } from "../../../ir/core/nodes.js";
import { type Launch, requireBuffer, requireNumbers } from "../../launch.js";
import type { Dialect } from "../compile/dialect.js";
import type { Texture, Textures } from "../memory/textures.js";
import type { Program } from "../state/programs.js";
import type { Band } from "./bands.js";

/** What all draws of one launch share. */
export interface DrawParameters {
  readonly launch: Pick<Launch<Texture>, "shape" | "count" | "operands">;
  readonly fragments: number;
  readonly firstLoop: number;
  readonly bound: number;
}

const FIXED = { zero: 0, one: 1, three: 3 };

const textureAt = ({ operands }: DrawParameters["launch"], slot: number, target: Texture): Texture =>
  slot === DOMAIN ? target : requireBuffer(operands[slot]);

function uniformValue(
  { kind, slot, data }: Uniform,
  parameters: DrawParameters,
  target: Texture,
  band: Band,
  dialect: Dialect,
): number {
  const { launch, fragments } = parameters;
  switch (kind) {
    case "constant":
      return requireNumbers(launch.operands[slot])[data];
    case "size":
      return sizeAt(slot === DOMAIN ? launch.shape : launch.operands[slot].shape, data);
    case "count":
      return launch.count;
    case "shift":
    case "width":
      return textureAt(launch, slot, target)[kind];
    case "firstPart":
      return band.firstParts[slot] ?? 0;
    // The rows on earlier pages, the full rows on this page, and the fragments in the last row if that is not full.
    case "top":
      return band.page * target.height;
    case "fullRows":
      return Math.floor(fragments / target.width) - band.page * target.height;
    case "rest":
      return fragments % target.width;
    case "bound":
    case "firstLoop":
      return parameters[kind];
    case "zero":
    case "one":
    case "three":
      return FIXED[kind];
    default:
      return dialect.uniformValue?.(kind, textureAt(launch, slot, target), band) as number;
  }
}

/** Draws the quad. It asks the driver nothing, since every answer would wait for the GPU. */
export class QuadRenderer {
  #corners?: WebGLBuffer;

  constructor(
    readonly textures: Textures,
    readonly dialect: Dialect,
  ) {}

  /** Sets the state that no draw changes. */
  prepare(): void {
    this.#corners = this.dialect.bindCorners?.(this.textures.gl, this.#corners);
  }

  /** Draws one band into `targets`, which all have the same extent. `issue` draws something other than the quad. */
  draw(
    shader: Shader,
    program: Program,
    parameters: DrawParameters,
    targets: readonly Texture[],
    band: Band,
    issue = this.#triangle,
  ): void {
    const { textures } = this;
    const { gl, state } = textures;
    state.program(program.handle);
    for (let unit = 0; unit < shader.samplers.length; unit++) {
      const { slot, part } = shader.samplers[unit];
      textures.bind(unit, requireBuffer(parameters.launch.operands[slot]), (band.firstParts[slot] ?? 0) + part);
    }
    for (const uniform of program.uniforms) {
      const whole = uniformValue(uniform, parameters, targets[0], band, this.dialect);
      const value = uniform.half === undefined ? whole : uniform.half ? whole >>> 16 : whole & 0xffff;
      if (Object.is(value, uniform.value)) continue;
      uniform.value = value;
      if (uniform.isFloat) gl.uniform1f(uniform.location, value);
      else gl.uniform1i(uniform.location, value | 0);
    }
    state.viewport(band);
    textures.into(targets, band.page, issue);
  }

  dispose(): void {
    if (this.#corners) this.textures.gl.deleteBuffer(this.#corners);
  }

  readonly #triangle = (): void => {
    const { gl } = this.textures;
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
}
