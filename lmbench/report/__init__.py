"""Tables, statistics, figures and a page, from a results folder and nothing else."""

from lmbench.report.output import FORMATS, print_report, write_report
from lmbench.report.report import Report

__all__ = ["FORMATS", "Report", "print_report", "write_report"]
