import lmbench
from lmbench.report import write_report


def test_a_folder_of_unlike_single_runs_reads_plainly(tmp_path):
    shared = {"out": tmp_path, "quiet": True}
    lmbench.run("iris", "hinge", "lm", epochs=1, split=0.5, **shared)
    lmbench.run("iris", "hinge", "lm", epochs=1, **shared)
    lmbench.run("glass", "hinge", "sgd", lr=1e6, **shared)
    lmbench.run(problem="bowl", opt="bfgs", **shared)
    write_report(tmp_path, ["md", "html"])
    assert "split=0.5" in (tmp_path / "accuracy.md").read_text("utf-8")
    assert "split=" not in (tmp_path / "test-problems.md").read_text("utf-8")
    assert "1 diverged run counted at that rate" in (tmp_path / "report.html").read_text("utf-8")
