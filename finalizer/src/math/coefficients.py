#!/usr/bin/env python3
"""Prints coefficients.rs. It needs mpmath, and takes some seconds.

    finalizer/src/math/coefficients.py | rustfmt > finalizer/src/math/coefficients.rs
"""
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

mp.dps = 70
Number = Any
Curve = Callable[[Number], Number]
GRID = 400


@dataclass
class Problem:
    """Asks for the polynomial p with the least maximum of weight * |p - function| between low and high."""

    low: Number
    high: Number
    function: Curve
    weight: Curve


@dataclass
class Table:
    name: str
    meaning: str
    float_terms: int
    double_terms: int
    problem: Problem
    double_problem: Problem | None = None


def peaks(errors: list[Number], count: int) -> list[int]:
    """Where the error is largest in each run of one sign."""
    found: list[int] = []
    for index, error in enumerate(errors):
        if not found or (error > 0) != (errors[found[-1]] > 0):
            found.append(index)
        elif abs(error) > abs(errors[found[-1]]):
            found[-1] = index
    while len(found) > count:
        found.pop(0 if abs(errors[found[0]]) < abs(errors[found[-1]]) else -1)
    return found


def remez(points: list[Number], values: list[Number], weights: list[Number], terms: int) -> list[Number]:
    """Remez's exchange algorithm on a grid."""
    reference = [round((index + 0.3) * (GRID - 1) / (terms + 0.6)) for index in range(terms + 1)]
    for _ in range(30):
        rows = [[points[at] ** n for n in range(terms)] + [(-1) ** row / abs(weights[at])] for row, at in enumerate(reference)]
        *solution, level = mp.lu_solve(mp.matrix(rows), mp.matrix([values[at] for at in reference]))
        errors = [abs(w) * (evaluate(solution, x) - value) for x, value, w in zip(points, values, weights, strict=True)]
        reference = peaks(errors, terms + 1)
        if len(reference) <= terms or max(map(abs, errors)) < 1.01 * abs(level):
            break
    return list(solution)


def evaluate(coefficients: list[Number], x: Number) -> Number:
    total = mp.zero
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def fit(problem: Problem, terms: int, bits: int) -> tuple[list[float], Number]:
    """The coefficients and their error. As each is rounded, the higher ones make up for that by least squares."""
    middle = mp.mpf(problem.high + problem.low) / 2
    points = [middle - (problem.high - middle) * mp.cospi((index + 0.5) / GRID) for index in range(GRID)]
    values = [problem.function(x) for x in points]
    weights = [problem.weight(x) for x in points]
    coefficients = remez(points, values, weights, terms)
    moments = [mp.fsum(weight**2 * x**power for x, weight in zip(points, weights, strict=True)) for power in range(2 * terms)]
    for index in range(terms):
        with mp.workprec(bits):
            rounded = +coefficients[index]
        lost = coefficients[index] - rounded
        coefficients[index] = rounded
        if higher := range(index + 1, terms):
            products = mp.matrix([[moments[row + column] for column in higher] for row in higher])
            changes = mp.lu_solve(products, mp.matrix([lost * moments[row + index] for row in higher]))
            coefficients[index + 1 :] = [coefficients[at] + change for at, change in zip(higher, changes, strict=True)]
    errors = [weight * (evaluate(coefficients, x) - value) for x, value, weight in zip(points, values, weights, strict=True)]
    return [float(coefficient) for coefficient in coefficients], max(map(abs, errors))


def series(low: Number, high: Number, function: Curve, head: Curve, factor: Curve) -> Problem:
    """function = head + factor * p, with the least relative error."""
    return Problem(low, high, lambda x: (function(x) - head(x)) / factor(x), lambda x: factor(x) / function(x))


def odd_series(high: Number, function: Curve, power: int = 3, head: Curve = lambda x: x) -> Problem:
    """function(x) = head + x ** power * p(x * x)"""
    return series(0, high**2, lambda z: function(mp.sqrt(z)), lambda z: head(mp.sqrt(z)), lambda z: mp.sqrt(z) ** power)


def exponential(base: Number) -> Problem:
    reach = 0.502 * mp.log(2, base)
    return series(-reach, reach, lambda r: mp.power(base, r), lambda _: 1, lambda r: r)


def erf(high: float) -> Problem:
    def excess(x: Number) -> Number:
        return mp.root(1 / mp.erfc(x), 8) - 1

    return Problem(0, high, lambda x: 8 * excess(x) / x, lambda x: x * mp.erfc(x) / (1 + excess(x)) / mp.erf(x))


def erfc(high: float) -> Problem:
    def scaled(centred: Number) -> Number:
        x = 2 / (centred + 0.5) - 2
        return mp.erfc(x) * mp.exp(x * x)

    return series(2 / (high + 2) - 0.5, 0.5, scaled, lambda _: 0, lambda centred: centred + 0.5)


def stirling(u: Number) -> Number:
    x = 1 / mp.sqrt(u)
    return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x


HALF_LN_2 = 0.502 * mp.log(2)
FIFTH = mp.mpf(1) / 5
THIRD = mp.mpf(1 / 3)

TABLES = [
    Table("EXP", "exp(r) = 1 + r p(r) for |r| <= log(2) / 2", 6, 11, exponential(mp.e)),
    Table("EXP2", "exp2(r) = 1 + r p(r) for |r| <= 1/2", 6, 11, exponential(2)),
    Table("EXP10", "exp10(r) = 1 + r p(r) for |r| <= log10(2) / 2", 6, 11, exponential(10)),
    Table("EXPM1", "expm1(r) = r + r^2 p(r) for |r| <= log(2) / 2", 5, 10, series(-HALF_LN_2, HALF_LN_2, mp.expm1, lambda r: r, lambda r: r * r)),
    Table("SINH", "sinh(r) = r + r^3 p(r^2) for |r| <= log(2) / 2", 3, 5, odd_series(HALF_LN_2, mp.sinh)),
    Table("COSH", "cosh(r) = 1 + r^2 p(r^2) for |r| <= log(2) / 2", 3, 5, odd_series(HALF_LN_2, mp.cosh, 2, lambda _: 1)),
    Table(
        "LOG",
        "`F32`: log1p(f) = f + f^2 p(f) for -1/4 <= f <= 1/2. `F64`: 2 atanh(s) = 2 s + s^3 p(s^2) for |s| <= 1/5",
        9,
        7,
        series(-0.25, 0.5, mp.log1p, lambda f: f, lambda f: f * f),
        odd_series(FIFTH, lambda s: 2 * mp.atanh(s), 3, lambda s: 2 * s),
    ),
    Table(
        "ATANH",
        "atanh(s) = s + s^3 p(s^2) for |s| <= 1/5, where for an `F64` p lacks the `F64` nearest to 1/3",
        4,
        8,
        odd_series(FIFTH, mp.atanh),
        odd_series(FIFTH, mp.atanh, 3, lambda s: s + THIRD * s**3),
    ),
    Table("SIN", "sin(r) = r + r^3 p(r^2) for |r| a little past pi / 4", 3, 6, odd_series(0.83, mp.sin), odd_series(0.786, mp.sin)),
    Table(
        "COS",
        "cos(r) = 1 + r^2 p(r^2) for |r| a little past pi / 4",
        4,
        7,
        odd_series(0.83, mp.cos, 2, lambda _: 1),
        odd_series(0.786, mp.cos, 2, lambda _: 1),
    ),
    Table("ASIN", "asin(s) = s + s^3 p(s^2) for |s| <= 1/2", 5, 12, odd_series(0.5, mp.asin)),
    Table("ATAN", "atan(t) = t + t^3 p(t^2) for |t| <= 1", 8, 19, odd_series(1, mp.atan)),
    Table("CBRT", "cbrt(m) is roughly p(m) for 3/4 <= m <= 3/2", 3, 7, series(0.75, 1.5, mp.cbrt, lambda _: 0, lambda _: 1)),
    Table("ERF", "1 / erfc(x) = (1 + x p(x) / 8)^8 from 0 until erf(x) is 1. The error is that of erf(x)", 8, 21, erf(4), erf(6)),
    Table("ERFC", "erfc(x) exp(x^2) = u p(u - 1/2) with u = 2 / (x + 2), from 0 until erfc(x) is 0", 10, 24, erfc(10.1), erfc(27.3)),
    Table("LGAMMA", "lgamma(2 + t) = t p(t) for |t| <= 1/2", 9, 19, series(-0.5, 0.5, lambda t: mp.loggamma(2 + t), lambda _: 0, lambda t: t)),
    Table(
        "STIRLING",
        "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + p(1 / x^2) / x for x >= 7.5",
        2,
        6,
        Problem(0, 1 / 7.5**2, stirling, lambda u: mp.sqrt(u) / mp.loggamma(1 / mp.sqrt(u))),
    ),
]

HEADER = """\
//! Minimax polynomials, fitted by Remez's algorithm. `coefficients.py` writes this file.
//!
//! The constant coefficient comes first. An error is relative, that of the whole function, and without the rounding of
//! its evaluation.
#![allow(clippy::approx_constant)]

use super::format::Coefficients;"""


def main() -> None:
    print(HEADER)
    for table in TABLES:
        single, single_error = fit(table.problem, table.float_terms, 24)
        double, double_error = fit(table.double_problem or table.problem, table.double_terms, 53)
        print(f"\n/// {table.meaning}.")
        print(f"/// The errors are 2^{float(mp.log(single_error, 2)):.1f} and 2^{float(mp.log(double_error, 2)):.1f}.")
        print(f"pub const {table.name}: Coefficients = Coefficients {{ float: &{single}, double: &{double} }};")


if __name__ == "__main__":
    main()
