"""Least-squares problems of Moré, Garbow and Hillstrom (ACM TOMS 7, 1981), from their starts.

Each has the least sum of squares that their paper gives, or the local one that they also list.
"""

import numpy as np
from numpy import exp

from lmbench.model.problems import Problem

STEP = 1e-30
PROBLEMS = {}


def problem(start, least=0.0):
    def add(function):
        def residuals(x):
            return np.array(function(*x))

        def jacobian(x):  # by complex steps, which are exact to rounding
            moves = STEP * 1j * np.eye(len(x))
            return np.transpose([residuals(x + move).imag for move in moves]) / STEP

        name = function.__name__
        PROBLEMS[name] = Problem(name, tuple(map(float, start)), 2000, residuals, jacobian), least

    return add


@problem((-1.2, 1))
def rosenbrock(a, b):
    return [10 * (b - a**2), 1 - a]


@problem((0.5, -2), least=48.9843)
def freudenstein_roth(a, b):
    return [-13 + a + ((5 - b) * b - 2) * b, -29 + a + ((b + 1) * b - 14) * b]


@problem((0, 1))
def powell_badly_scaled(a, b):
    return [1e4 * a * b - 1, exp(-a) + exp(-b) - 1.0001]


@problem((1, 1))
def brown_badly_scaled(a, b):
    return [a - 1e6, b - 2e-6, a * b - 2]


@problem((1, 1))
def beale(a, b):
    return [y - a * (1 - b**i) for i, y in enumerate([1.5, 2.25, 2.625], 1)]


@problem((0.3, 0.4), least=124.363)
def jennrich_sampson(a, b):
    i = np.arange(1, 11)
    return 2 + 2 * i - exp(i * a) - exp(i * b)


@problem((-1, 0, 0))
def helical_valley(a, b, c):
    turn = np.arctan(b / a) / (2 * np.pi) + 0.5 * (a.real < 0)
    return [10 * (c - 10 * turn), 10 * (np.sqrt(a**2 + b**2) - 1), c]


@problem((1, 1, 1), least=8.21488e-3)
def bard(a, b, c):
    y = np.array([14, 18, 22, 25, 29, 32, 35, 39, 37, 58, 73, 96, 134, 210, 439]) / 100
    u = np.arange(1, 16)
    return y - a - u / ((16 - u) * b + np.minimum(u, 16 - u) * c)


@problem((0, 10, 20))
def box(a, b, c):
    t = np.arange(1, 11) / 10
    return exp(-t * a) - exp(-t * b) - c * (exp(-t) - exp(-10 * t))


@problem((3, -1, 0, 1))
def powell_singular(a, b, c, d):
    return [a + 10 * b, 5**0.5 * (c - d), (b - 2 * c) ** 2, 10**0.5 * (a - d) ** 2]


@problem((-3, -1, -3, -1))
def wood(a, b, c, d):
    valleys = [10 * (b - a**2), 1 - a, 90**0.5 * (d - c**2), 1 - c]
    return [*valleys, 10**0.5 * (b + d - 2), (b - d) / 10**0.5]


@problem((0.25, 0.39, 0.415, 0.39), least=3.07506e-4)
def kowalik_osborne(a, b, c, d):
    y = np.array([1957, 1947, 1735, 1600, 844, 627, 456, 342, 323, 235, 246]) / 1e4
    u = np.array([4, 2, 1, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625])
    return y - a * (u**2 + u * b) / (u**2 + u * c + d)


@problem((25, 5, -5, -1), least=85822.3)
def brown_dennis(a, b, c, d):
    t = np.arange(1, 21) / 5
    return (a + t * b - exp(t)) ** 2 + (c + d * np.sin(t) - np.cos(t)) ** 2


@problem(1 - np.arange(1, 11) / 10)
def variably_dimensioned(*x):
    errors = np.array(x) - 1
    total = errors @ np.arange(1, 11)
    return [*errors, total, total**2]
