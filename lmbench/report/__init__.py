"""Tables, statistics, figures and a page, from a results folder and nothing else."""

from typing import TYPE_CHECKING, Any

from lmbench.report.names import FORMATS, PAGE, report_names

if TYPE_CHECKING:
    from lmbench.report.output import print_report, write_report

__all__ = ["FORMATS", "PAGE", "print_report", "report_names", "write_report"]


def __getattr__(name: str) -> Any:
    """A sweep checks the names before it starts, and should not wait for SciPy and Jinja then."""
    if name not in __all__:
        raise AttributeError(name)
    from lmbench.report import output

    return getattr(output, name)
