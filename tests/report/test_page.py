"""The page's script in a real browser, and the commands that the page gives."""

import html
import json
import re
import shlex
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from lmbench.cli import main
from lmbench.report import write_report
from lmbench.results.store import read_records
from tests.report.synthetic import ladder, sweep

BROWSER = [
    *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--no-sandbox",
]
# Uses the page as a reader would, and leaves what it saw in the title.
READER = """<script>
const all = (query) => [...document.querySelectorAll(query)];
const visible = (query) => all(query).filter((e) => !e.hidden).map((e) => e.textContent);
const pairs = () => all("#time-to-target tr[data-optimizer]:not([hidden])").map(
  (row) => row.cells[0].textContent);
const seen = { views: [] };
all("#time-to-target th")[1].click();
seen.rising = pairs();
all("#time-to-target th")[1].click();
seen.falling = pairs();
for (let view = 0; view < all("#views button").length; view++) {
  all("#views button")[view].click();
  seen.views.push([all(".curve").length, /NaN|Infinity/.test(all("#panels")[0].innerHTML)]);
}
all("#views button")[0].click();
Object.assign(filters.elements.dataset, { value: "<b>x" });
Object.assign(filters.elements.loss, { value: "hinge" });
filters.dispatchEvent(new Event("change"));
seen.filtered = [pairs(), visible("#time-to-target th"), visible("#panels h3")];
seen.filtered.push(all(".curve").length);
seen.bold = all("b").length;
document.title = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_sorting_filters_and_curves_work_in_a_browser(tmp_path):
    finals = {"hinge/cg": (0.1, 0.2), "hinge/sgd": (0.5, 0.9), "ce/sgd": (0.9, 1.0)}
    records = [
        record
        for dataset in ("iris", "<b>x")
        for pair, (short, long) in finals.items()
        for record in ladder(pair, {2: [short] * 2, 10: [long] * 2}, dataset=dataset)
    ]
    sweep(tmp_path, records, ["html"], target=0.8)
    page = tmp_path / "report.html"
    page.write_text(page.read_text("utf-8").replace("</body>", f"{READER}</body>"), "utf-8")
    command = [*BROWSER, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    assert seen["rising"] == ["ce/sgd", "hinge/sgd", "hinge/cg"] == seen["falling"][::-1]
    assert seen["views"] == [[6, False]] * 4 + [[3, False]]
    assert seen["filtered"] == [["hinge/cg", "hinge/sgd"], ["pair", "<b>x"], ["<b>x"], 2]
    assert seen["bold"] == 0


@pytest.mark.parametrize(
    "flags",
    ["--dataset iris --loss ce --opt sgd --epochs 2 --hidden 4,3", "--problem bowl --opt lm"],
)
def test_the_command_on_the_page_repeats_a_single_run(tmp_path, flags):
    CliRunner().invoke(main, ["run", *flags.split(), "--out", str(tmp_path)])
    write_report(tmp_path, ["html"])
    shown = re.search("<pre>(.*)</pre>", (tmp_path / "report.html").read_text("utf-8"))[1]
    CliRunner().invoke(main, [*shlex.split(html.unescape(shown))[1:], "--out", str(tmp_path)])
    first, second = read_records(tmp_path)
    assert first["key"] == second["key"]
