"""Tells the report files of lmbench 0.1.0, which kept no ledger, by what it put into each."""

import re
from pathlib import Path

_PAIR = "dataset,loss,optimizer,label,variant,lm_kind,"
_ACCURACY = "seeds,accuracy_mean,accuracy_std,majority_accuracy,"
_TIME = "seeds,cpu_seconds_mean,cpu_seconds_std,epochs_mean,"
_GAPS = "diverged,skipped,failed,missing,outdated,on_another_machine"
_CLAIM = "claim,part,dataset,verdict,claimed,lm_kind"

# How each table's title and its CSV header begin.
_TABLES = {
    "accuracy": ("Accuracy", _PAIR + _ACCURACY + _GAPS),
    "time": ("CPU time", _PAIR + _TIME + _GAPS),
    "equal-budgets": ("Accuracy at equal CPU budgets", _PAIR + "time_budget," + _ACCURACY),
    "gaps": ("Runs without an ordinary result", _PAIR + "state,runs,seeds,reason"),
    "paired-differences": ("Paired differences", _PAIR + "time_budget,epochs,leader,"),
    "performance-profiles": ("Performance profiles", _PAIR + "within_1,within_1.2,"),
    "test-problems": ("Test problems", _PAIR + "iterations,final_cost,"),
    "time-to-target": ("CPU time to the target accuracy", _PAIR + "target,target_source,"),
    "tuning-cost": ("Cost of tuning", _PAIR + "trials,shared_by_seeds,"),
    "bfgs-table-1": ("The BFGS paper's Table 1: BFGS against", _PAIR + _TIME),
    "paper-claims": ("The papers' claims", _CLAIM),
    "paper-evidence": ("Evidence for the verdicts", _CLAIM + ",evidence"),
    "paper-table-1": ("Table 1: data sets and networks", "dataset,features,paper_features,"),
    "paper-table-2": ("Table 2: accuracy with cross-entropy", _PAIR + _ACCURACY),
    "paper-table-3": ("Table 3: accuracy with the hinge loss", _PAIR + _ACCURACY),
    "paper-table-4": ("Table 4: CPU seconds with the hinge loss", _PAIR + _TIME),
}
_TEX_MACRO = r"\newcommand{\lines}[2]{\begin{tabular}[t]{@{}#1@{}}#2\end{tabular}}"
_PAGE = re.compile(r"<!doctype html>.*<title>lmbench report.*<style>:root \{ --ink", re.DOTALL)
_FIGURE = re.compile(
    r"figures/(accuracy-by-(budget(-\d+)?|epoch|cpu-time)|performance-profiles|figure-\d-\w+)"
)


def looks_like_report_file(folder: Path, name: str) -> bool:
    stem, _, suffix = name.rpartition(".")
    if _FIGURE.fullmatch(stem):
        return _is_figure((folder / name).read_bytes(), suffix)
    text = _start_of(folder / name).decode("latin-1").replace("\r", "")
    if name == "report.html":
        return bool(_PAGE.match(text))
    if stem not in _TABLES:
        return False
    title, header = _TABLES[stem]
    if suffix == "csv":
        return text.startswith(header)
    if suffix == "tex":
        return _TEX_MACRO in text and "\\section*{" + title in text
    # Anyone may write under these two titles, so the table must follow too.
    is_common = stem in ("accuracy", "time")
    return text.startswith(f"# {title}") and (not is_common or "\n| pair |" in text)


def _is_figure(content: bytes, suffix: str) -> bool:
    """Matplotlib on its own writes neither a PNG with a palette nor a PDF without a date."""
    if suffix == "png":
        return content.startswith(b"\x89PNG") and content[25:26] == b"\3"
    return b"/Creator (Matplotlib" in content and b"/CreationDate" not in content


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)
