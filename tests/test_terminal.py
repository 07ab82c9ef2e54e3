import io

import pytest
from rich.table import Table
from rich.text import Text

from lmbench import terminal
from lmbench.terminal import cpu_time, plain_console, progress_line, spreadsheet_text

NAME = "[bold]a\x1b]0;title\x07\x9b2J\u202eb :smile:"


def test_a_users_name_stays_text_in_a_message_and_in_a_table(capsys):
    table = Table(NAME)
    table.add_row(Text(NAME))
    plain_console().print(f"{NAME}\nsecond line", table)
    shown = capsys.readouterr().out
    assert shown.count("[bold]a]0;title2Jb :smile:") == 3
    assert "\nsecond line" in shown


def test_a_narrow_encoding_gets_what_it_can_hold(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr("sys.stdout", stream)
    plain_console().print("5 µs ≥ кот")
    assert stream.buffer.getvalue() == "5 µs ? ???\n".encode("cp1252")


@pytest.mark.parametrize(
    ("seconds", "tick", "text"),
    [
        (0.0, 0.0156, "< 15.6 ms"),
        (0.0156, 0.0156, "15.6 ms"),
        (0.0, None, "< 1.00 ns"),
        (4.321e-5, 1e-9, "43.2 µs"),
        (0.00099996, None, "1.00 ms"),
        (0.1, None, "100 ms"),
        (2.5, None, "2.50 s"),
        (12345, None, "12,300 s"),
    ],
)
def test_a_time_is_never_finer_than_the_clock(seconds, tick, text):
    assert cpu_time(seconds, tick) == text


def test_a_formula_is_defused_and_a_signed_number_is_not():
    for text in ("=1+1", " @a", "-1+1", "+a", "-1e"):
        assert spreadsheet_text(text) == f"'{text}"
    for text in ("-1", "+1", "-0.5", "-1e-3", "+", "-", "a=b"):
        assert spreadsheet_text(text) == text


def test_a_narrow_terminal_shows_all_the_words(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "REDRAW_SECONDS", 0)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "50"}.items():
        monkeypatch.setenv(name, value)
    with progress_line(plain_console(stderr=True)) as show:
        show(0.5, "many words " * 9 + "[last]")
    shown = capsys.readouterr().err
    assert ("[last]" in shown, "many words " * 3 in shown) == (True, False)


def test_a_log_gets_a_line_only_now_and_then(capsys, monkeypatch):
    clock = [0]
    monkeypatch.setattr(terminal.time, "monotonic", lambda: clock[0])
    with progress_line(plain_console(stderr=True)) as show:
        for clock[0] in range(25):
            show(0.5, f"at\n{clock[0]}")
    assert capsys.readouterr().err == "at 10\nat 20\n"
