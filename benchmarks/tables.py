"""Write the real tables on which the defaults are tried, as CSV files with the target last.

The defaults are developed on one half and measured, once frozen, on the other. The tables come from
Debian's weka and r-cran-mlbench packages and from scikit-learn; nearly all are from the UCI Machine
Learning Repository, and those packages credit their makers.
"""

import re
from io import StringIO
from pathlib import Path

import click
import numpy as np
import pandas as pd
import rdata
from platformdirs import user_cache_path
from scipy.io import arff
from sklearn.datasets import load_digits

FOLDER = user_cache_path("lmbench") / "benchmark-tables"
WEKA_FOLDER = "usr/share/doc/weka/examples"
MLBENCH_FOLDER = "usr/lib/R/site-library/mlbench/data"
NOISY_SHARE = 0.3


def read_arff(*paths: Path) -> pd.DataFrame:
    # SciPy keeps the spaces after a comma as part of a category's name.
    texts = [StringIO(re.sub(", +", ",", path.read_text())) for path in paths]
    table = pd.concat([pd.DataFrame(arff.loadarff(text)[0]) for text in texts], ignore_index=True)
    for column in table.select_dtypes(exclude="number"):
        table[column] = [value.decode().strip("'") for value in table[column]]
    return table


def read_rda(path: Path, target: str = "Class") -> pd.DataFrame:
    (table,) = rdata.read_rda(path, default_encoding="utf-8").values()
    return table[[*table.columns.drop(target), target]]


def with_noisy_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Redraw a share of the labels, uniformly over the classes."""
    rng = np.random.default_rng(0)
    labels = table.iloc[:, -1].to_numpy(dtype=str)
    rows = rng.choice(len(labels), round(NOISY_SHARE * len(labels)), replace=False)
    labels[rows] = rng.choice(np.unique(labels), len(rows))
    return table.assign(**{table.columns[-1]: labels})


def development_tables(weka: Path, mlbench: Path) -> dict[str, pd.DataFrame]:
    satellite = read_rda(mlbench / "Satellite.rda", "classes")
    return {
        "letter": read_rda(mlbench / "LetterRecognition.rda", "lettr"),
        "diabetes": read_arff(weka / "diabetes.arff"),
        "segment": read_arff(weka / "segment-challenge.arff", weka / "segment-test.arff"),
        "sonar": read_rda(mlbench / "Sonar.rda"),
        "satellite": satellite,
        "credit-g": read_arff(weka / "credit-g.arff"),
        "satellite-noisy": with_noisy_labels(satellite),
    }


def held_out_tables(weka: Path, mlbench: Path) -> dict[str, pd.DataFrame]:
    dna = read_rda(mlbench / "DNA.rda")
    vowel = read_rda(mlbench / "Vowel.rda")
    # Classes such as had and hAd differ by case alone, which lmbench refuses in a CSV file.
    vowel["Class"] = vowel["Class"].cat.codes
    return {
        "shuttle": read_rda(mlbench / "Shuttle.rda"),
        # V1 numbers the speakers: it is a category, not a quantity.
        "vowel": vowel.assign(V1=[f"speaker-{number}" for number in vowel["V1"]]),
        "soybean": read_arff(weka / "soybean.arff"),
        "dna": dna,
        "breast-cancer": read_arff(weka / "breast-cancer.arff"),
        "digits": load_digits(as_frame=True).frame,
        "dna-noisy": with_noisy_labels(dna),
    }


HALVES = {"development": development_tables, "held-out": held_out_tables}
ROOT = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=FOLDER)
@click.option("--weka", type=ROOT, default="/", help="Where the weka package is unpacked.")
@click.option("--mlbench", type=ROOT, default="/", help="Where r-cran-mlbench is unpacked.")
def main(folder: Path, weka: Path, mlbench: Path) -> None:
    sources = weka / WEKA_FOLDER, mlbench / MLBENCH_FOLDER
    for source in sources:
        if not source.is_dir():
            raise click.UsageError(f"No {source}: run `apt install weka r-cran-mlbench`.")
    for half, read_tables in HALVES.items():
        (folder / half).mkdir(parents=True, exist_ok=True)
        for name, table in read_tables(*sources).items():
            table.to_csv(folder / half / f"{name}.csv", index=False)
            click.echo(f"{half}/{name}: {len(table)} rows, {table.iloc[:, -1].nunique()} classes")


if __name__ == "__main__":
    main()
