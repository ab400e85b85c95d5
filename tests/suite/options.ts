import { assert } from "chai";
import source from "../../demos/options/options.br";
import { blackScholes, monteCarlo } from "../../demos/options/pricer.ts";
import { group } from "../support/harness.ts";

const test = group("option pricer");

test("it lands within three standard errors of Black–Scholes, in and out of the money", async (gpu) => {
  for (const strike of [70, 130]) {
    const option = { spot: 100, strike, rate: 0.03, volatility: 0.3, years: 2 };
    const { price, standardError } = await monteCarlo(gpu, source, option, { paths: 20_001, steps: 40, seed: strike });
    assert.isBelow(standardError, 0.4);
    assert.closeTo(price, blackScholes(option), 3 * standardError);
  }
});
