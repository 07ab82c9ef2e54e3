"""Made-up tables of the kind that people bring."""

import numpy as np
import pandas as pd

import lmbench


def customers(n_rows=300, seed=0):
    """An id, categories, a date, a switch and gaps; a class `churn` and an amount `spend`."""
    rng = np.random.default_rng(seed)
    plan = rng.choice(["basic", "plus", "pro"], n_rows, p=[0.5, 0.3, 0.2])
    months, fee = rng.integers(1, 72, n_rows), rng.normal(60, 20, n_rows).round(2)
    days, paperless = rng.integers(0, 900, n_rows), rng.random(n_rows) < 0.5
    risk = 2 * (plan == "basic") - months / 15 + (fee - 60) / 15 + days / 600 + paperless - 1
    return pd.DataFrame(
        {
            "customer": [f"C{seed}-{row:05}" for row in rng.permutation(n_rows)],
            "plan": plan,
            "region": rng.choice(["north", "south", "west", None], n_rows),
            "months": months,
            "fee": np.where(rng.random(n_rows) < 0.1, np.nan, fee),
            "joined": pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D"),
            "paperless": paperless,
            "churn": np.where(risk + rng.logistic(size=n_rows) > 0, "yes", "no"),
            "spend": (months * fee * rng.normal(1, 0.02, n_rows)).round(2),
        }
    )


def churn(n_rows=300, seed=0):
    return customers(n_rows, seed).drop(columns="spend")


def spending(n_rows=300, seed=0):
    return customers(n_rows, seed).drop(columns="churn")


def trained(data, loss="hinge", opt="lm", save="my.model", **settings):
    """The record of a short run that saves its model."""
    settings = {"epochs": 5, "hidden": [8], "out": None, "quiet": True} | settings
    return lmbench.run(data, loss, opt, save=save, **settings)
