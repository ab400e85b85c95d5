import prelude from "../../../glsl/prelude100.glsl";
import vertex from "../../../glsl/quad100.vert.glsl";
import { trips } from "../../ir/analysis/trip-count.js";
import type { Loop, Value } from "../../ir/core/nodes.js";
import { GlslPrinter, type Plane } from "./printer.js";

/** The most iterations that a float can count. */
export const MAX_COUNTED = 2 ** 24 - 1;

/** GLSL ES 1.00 as its Appendix A promises it, for WebGL1. The block holds only floats and bools. */
export class Glsl100 extends GlslPrinter {
  protected readonly int = "float";
  protected readonly vertex = vertex;

  protected frame(planes: readonly Plane[]): [string[], string[]] {
    const isMany = planes.length > 1;
    return [
      [
        ...(isMany ? ["#extension GL_EXT_draw_buffers : require"] : []),
        "precision highp float;",
        "varying vec2 place;",
      ],
      [`invariant ${isMany ? "gl_FragData" : "gl_FragColor"};`, "", prelude],
    ];
  }

  protected start(): string {
    // The vertex shader reads these uniforms.
    for (const kind of ["left", "bottom", "columns", "rows"] as const) this.uniform(kind);
    return "vec2 pixel = floor(place);";
  }

  protected samplerType(): string {
    return "sampler2D";
  }

  protected reader(slot: number, samplers: readonly string[]): string {
    const head = `vec4 read${slot}(vec2 at) {`;
    const [across, down] = [this.uniform("across", slot), this.uniform("down", slot)];
    if (this.sources[slot].span === 0)
      return `${head} return texture2D(${samplers[0]}, vec2(at.x + 0.5 * ${across}, (at.y + 0.5) * ${down})); }\n`;
    return [
      head,
      `  float part = floor(at.y * ${down}) - ${this.uniform("firstPart", slot)};`,
      `  vec2 share = vec2(at.x, fract(at.y * ${down})) + 0.5 * ${across};`,
      ...this.fromPart(
        "vec4",
        samplers.map((sampler) => `texture2D(${sampler}, share)`),
      ),
      "}\n",
    ].join("\n");
  }

  protected output(plane: number, { length }: readonly Plane[]): string {
    return length > 1 ? `gl_FragData[${plane}]` : "gl_FragColor";
  }

  protected texel(values: readonly Value[]): string {
    return `vec4(${values.map((value) => this.name(value)).join(", ")})`;
  }

  protected statusTexel(low: string, high: string): string {
    return `mod(floor(vec4(${low}, ${low} / 256.0, ${high}, ${high} / 256.0)), 256.0)`;
  }

  protected sentinel(three: string): string {
    return `for (float i = 0.0; i < 1024.0; i++) if (i >= ${three}) break; else`;
  }

  /** The bound must be a constant. An exit or the guard always ends the loop before it. */
  protected override loopHead(loop: Loop): string {
    return `for (float i = 0.0; i < ${Math.min(trips(loop).most, MAX_COUNTED) + 1}.0; i++)`;
  }

  protected literal({ type, data }: Value): string {
    if (type === "bool") return String(data !== 0);
    if (Number.isFinite(data)) return this.float(data);
    return this.uniform(Number.isNaN(data) ? "nan" : data > 0 ? "infinity" : "minusInfinity");
  }

  protected declarator({ op, type }: Value): string {
    return op === "fetch" ? "vec4" : type;
  }

  protected override expression(value: Value, args: readonly string[]): string {
    const { op, type, slot, data } = value;
    const [x, y] = args;
    const row = (): string => `pixel.y + ${this.uniform("top")}`;
    switch (op) {
      case "constant":
      case "size":
      case "count":
        return `${type}(${this.uniform(op, slot, data, true, value.args[0]?.data)})`;
      case "fragment":
        return data === 0 ? "pixel.x" : data === 1 ? row() : this.uniform("width");
      case "fetch": {
        const across = this.uniform("across", slot);
        if (x) return this.fetch(slot, `texelAt(${x}, ${y ?? "0.0"}, ${across})`);
        return this.fetch(slot, `vec2(pixel.x * ${across}, ${this.sources[slot].span ? row() : "pixel.y"})`);
      }
      case "opaque":
        // A compiler would fold the product of a literal zero, and leave the wrong sign.
        return x === "0.0" ? this.uniform("zero") : `${x} * ${this.uniform("one")} - ${this.uniform("zero")}`;
      // A number passes just one of these tests. NaN passes neither, or both if fast math takes `<` for not `>=`.
      case "isnan": {
        const zero = this.uniform("zero");
        return `float(${x} < ${zero}) + float(${x} >= -${zero}) != ${this.uniform("one")}`;
      }
      case "isinf":
        return `abs(${x}) == ${this.uniform("infinity")}`;
      default:
        return op === "and" && type === "float" ? `and16(${x}, ${y})` : super.expression(value, args);
    }
  }
}
