"""Fill the page's template. Jinja escapes every name, and the script sets text, never markup."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from lmbench.report.render.page import provenance
from lmbench.report.render.page.charts import chart_data
from lmbench.report.report import Report

# Reference material starts folded, and so does any later table that is longer than this.
FOLDED = ("paper-evidence", "paper-table-1", "paired-differences", "tuning-cost", "settings")
MOST_OPEN_LINES = 60


def to_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("lmbench.report.render.page", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": True}
    results = report.results
    tables = [
        *report.tables,
        provenance.settings_table(results),
        provenance.machines_table(results),
    ]
    long = [t.name for t in tables if sum(len(grid.lines) for grid in t.grids) > MOST_OPEN_LINES]
    return environment.get_template("page.html").render(
        report=report,
        title=next((m.name for m in reversed(results.manifests) if m.name), None),
        runs=len({run["key"] for cell in results.cells for run in cell.runs}),
        tables=tables,
        folded={*FOLDED, *long} - {tables[0].name},
        commands=provenance.commands(results),
        filters={
            "dataset": list(results.columns),
            "loss": list(dict.fromkeys(c.method.loss for c in results.cells if c.method.loss)),
            "optimizer": list(dict.fromkeys(cell.method.optimizer for cell in results.cells)),
        },
        charts=chart_data(report),
    )
