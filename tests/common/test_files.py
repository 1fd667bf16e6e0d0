import os
import pickle
import sqlite3
from contextlib import closing

import pytest

from peaslab.common import InputError
from peaslab.common.files import read_text, replacing, require_output, reserving


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.csv").write_text("old")
    return tmp_path / "data.csv"


def test_marks_and_line_ends_make_no_difference(data):
    data.write_bytes("\ufeffé\r\nb\rc\n".encode())
    assert read_text(data) == "é\nb\nc\n"


def test_a_file_that_cannot_be_read_says_why(data):
    with pytest.raises(InputError, match="limit of 2 bytes"):
        read_text(data, 2)
    with pytest.raises(InputError, match="folder"):
        read_text(data.parent)
    data.write_bytes("é".encode("utf-16"))
    with pytest.raises(InputError, match=r"data\.csv: this is not UTF-8"):
        read_text(data)


def test_a_missing_file_is_also_pythons_own_error(data):
    with pytest.raises(FileNotFoundError, match=r"did you mean 'data\.csv'") as caught:
        read_text(data.with_name("dat.csv"))
    assert isinstance(caught.value, InputError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(FileNotFoundError):
        read_text(data / "below")


def test_a_crash_leaves_the_old_file_whole(data):
    with pytest.raises(KeyboardInterrupt), replacing(data) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert data.read_text() == "old" and os.listdir(data.parent) == [data.name]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_private_file_stays_private(data):
    data.chmod(0o600)
    with replacing(data) as file:
        file.write("new")
    assert data.read_text() == "new" and data.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_not_replaced_under_another_name(data, link):
    link(data, other := data.with_name("other.csv"))
    read_text(data)
    for name in (data, other, data.parent / "new" / ".." / data.name):
        with pytest.raises(InputError, match="is an input"), replacing(name):
            pass
    assert data.read_text() == other.read_text() == "old"


def test_what_was_loaded_can_be_saved_again(data):
    read_text(data)
    with replacing(data, resave=True) as file:
        file.write("new")
    assert data.read_text() == "new"


def test_bad_outputs_are_refused_and_nothing_is_made(data):
    folder = data.parent
    (folder / "world.py").write_text("")
    with closing(sqlite3.connect(folder / "runs")) as database:
        database.execute("CREATE TABLE t (x)")
    bad = {".": "folder", "data.csv/x": "not a folder", "world.py": "Python", "runs": "results"}
    for name, why in (bad | {"x" * 300: "cannot be written"}).items():
        with pytest.raises(InputError, match=why):
            require_output(folder / name)
    require_output(folder / "new" / "out.csv")
    assert not (folder / "new").exists()


def test_a_reserved_file_cannot_be_read_by_any_code(data):
    with reserving(data), pytest.raises(InputError, match="is an input"):
        data.read_text()
    assert data.read_text() == "old"
    with pytest.raises(InputError, match="twice"), reserving("new.csv", None, "./new.csv"):
        pass
