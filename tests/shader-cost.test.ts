// A compiler's estimates are the same on every run, so unlike timings they can be tested.
// @module-tag slow
import { expect, test } from "vitest";
import { estimate, MODES } from "../bench/static/estimates.js";
import { shaderCost, withRareTests } from "../bench/static/shader-cost.js";
import { TARGETS } from "../bench/static/targets.js";

const shader = (branch) => `#version 300 es
precision highp float;
uniform highp sampler2D t;
out vec4 result;
void main() {
  result = 2.0 * texelFetch(t, ivec2(gl_FragCoord.xy), 0);
  ${branch}
}`;

test("a rare branch costs nothing, its test costs a little, and any other branch is counted in full", () => {
  const branch = (mark) => shader(`if (dot(result, result) > 9.0) {${mark}\n result = sin(exp(sin(result)));\n }`);
  const [none, rare, tested, full] = [
    shader(""),
    branch(" // rare"),
    withRareTests(branch(" // rare")),
    branch(""),
  ].map((source) => shaderCost(source).cycles);
  expect(rare).toBe(none);
  expect(tested).toBeGreaterThan(rare);
  expect(full).toBeGreaterThan(tested);
});

for (const mode of Object.keys(MODES))
  test.each(Object.keys(TARGETS))(`on a desktop card, %s is within its ${mode} target`, async (name) => {
    const { ratio, target, draws, maxDraws } = await estimate(name, mode);
    expect(draws.length).toBeGreaterThan(0);
    expect(draws.length).toBeLessThanOrEqual(maxDraws);
    expect(ratio).toBeLessThanOrEqual(target);
  });
