import errno
import os
import shutil
from pathlib import Path

import pytest

from lmbench import files
from lmbench.errors import InputError
from lmbench.results import outputs
from lmbench.results.outputs import check_output, check_outputs, write_outputs, writing_output
from tests.cli.commands import invoke
from tests.results.stored import contents

FOLDER = Path("out")
TABLE, FIGURE = FOLDER / "time.csv", FOLDER / "figures/a.png"
SWEEP = "sweep --loss hinge --opt lm --seeds 1 --epochs 1 --jobs 1"


def write(text, folder=FOLDER):
    folder.mkdir(exist_ok=True)
    write_outputs(folder, {"time.csv": text, "figures/a.png": text})


def link():
    TABLE.rename("elsewhere")
    TABLE.symlink_to("../elsewhere")


def dangling_link():
    TABLE.unlink()
    TABLE.symlink_to("nowhere")


def folder():
    TABLE.unlink()
    TABLE.mkdir()


@pytest.mark.parametrize("change", [lambda: TABLE.write_text("mine"), link, dangling_link, folder])
def test_what_the_user_put_under_our_name_is_neither_replaced_nor_deleted(change):
    write(b"one")
    change()
    before = contents(".")
    for action in (lambda: check_outputs(FOLDER, ["time.csv"]), lambda: write(b"two")):
        with pytest.raises(InputError, match=r"Won't replace out.time\.csv:"):
            action()
    assert contents(".") == before
    write_outputs(FOLDER, {}, stale=["time.csv", "figures/a.png"])
    assert os.path.lexists(TABLE)
    assert not FIGURE.exists()


@pytest.mark.parametrize("name", ["figures", outputs.LEDGER_FILE])
def test_a_file_in_the_place_of_a_folder_or_the_ledger_is_named(name):
    FOLDER.mkdir()
    (FOLDER / name).write_text("{}")
    with pytest.raises(InputError, match=f"Won't replace out.{name}:"):
        write(b"one")
    assert not TABLE.exists()


def test_a_name_in_another_case_is_known_by_its_content():
    FOLDER.mkdir()
    write_outputs(FOLDER, {"TIME.csv": b"one"})
    (FOLDER / "TIME.csv").rename(TABLE)  # which it is anyway on macOS and Windows
    write(b"two")
    assert TABLE.read_bytes() == b"two"


def test_a_copy_with_other_line_ends_is_still_ours():
    write(b"a\nb\n")
    copy = shutil.copytree(FOLDER, Path("copy"))
    for path, content in contents(copy).items():
        path.write_bytes(content.replace(b"\n", b"\r\n"))
    write(b"c\n", copy)
    assert (copy / "time.csv").read_bytes() == b"c\n"


@pytest.mark.parametrize("last_good_write", range(4))
def test_a_full_disk_at_any_step_names_the_file_and_locks_nobody_out(last_good_write, monkeypatch):
    write(b"one")
    writes = iter(range(last_good_write))

    def fsync(descriptor):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(files.os, "fsync", fsync)
        with pytest.raises(OSError, match=r"Can't write out.*\.(csv|png|json): No space left"):
            write(b"two")
    assert {TABLE.read_bytes(), FIGURE.read_bytes()} <= {b"one", b"two"}
    assert not list(FOLDER.rglob("*.draft"))
    write(b"three")
    assert TABLE.read_bytes() == FIGURE.read_bytes() == b"three"


def test_a_single_output_replaces_only_itself_unchanged():
    path = Path("labels.csv")
    for content in (b"one", b"two"):
        with writing_output(path) as file:
            file.write(content)
    with pytest.raises(KeyboardInterrupt), writing_output(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents(".") == {path: b"two"}
    path.write_text("two, checked")
    with pytest.raises(InputError, match=r"labels\.csv"):
        check_output(path)


@pytest.mark.parametrize("name", ["time.csv", "accuracy.csv", "report.html", "time-to-target.csv"])
def test_a_sweep_into_the_users_folder_is_refused_before_any_work(name):
    Path(name).write_text("a,label\n1,x\n2,y\n")
    before = contents(".")
    result = invoke(f"{SWEEP} --dataset iris --out .")
    assert (result.exit_code, contents(".")) == (2, before)
    assert name in result.stderr
