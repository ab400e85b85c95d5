"""Prints the coefficients in src/library/algorithms/special/erf.ts. It needs mpmath.

With t = (x - 3) / (x + 3), the function (1 + 2x) exp(x^2) erfc(x) stays between 1 and 1.3, so a short polynomial fits it.
"""
from mpmath import chebyfit, erfc, exp, mp, mpf, nstr

mp.dps = 50
place = lambda x: (mpf(x) - 3) / (mpf(x) + 3)


def scaled(t):
    x = 3 * (1 + t) / (1 - t)
    return (1 + 2 * x) * exp(x * x) * erfc(x)


for end, terms, digits in [(10.5, 10, 9), (27.5, 22, 30)]:
    coefficients, error = chebyfit(scaled, [place(0.5), place(end)], terms, error=True)
    print(f"up to {end}, within {nstr(error, 2)}:", ", ".join(repr(float(nstr(c, digits))) for c in coefficients))
