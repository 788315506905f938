"""Saving where locks are not as usual: a file system without them, and another user's leftovers."""

import errno
import os

import pytest

from gensim_eco.store import atomic, locks

fcntl = pytest.importorskip("fcntl")


def save(path):
    with atomic.replacing(path) as partial:
        partial.write_text("saved")


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_gets_one_warning(tmp_path, monkeypatch, caplog, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)
    with locks.claiming(tmp_path / "a"):
        save(tmp_path / "a")
    save(tmp_path / "b")
    contents = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert contents == {"a": "saved", "b": "saved"}
    assert caplog.text.count("has no locks") == 1


@pytest.fixture
def foreign_lock(tmp_path, monkeypatch):
    """A claim's file that can be read but not written, even if the tests run as root."""
    file = tmp_path / ".a.eco-claim"
    file.touch()
    real_open = os.open

    def open_unless_writing(path, flags, *arguments, **options):
        if str(path) == str(file) and flags & (os.O_RDWR | os.O_WRONLY) and file.exists():
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        return real_open(path, flags, *arguments, **options)

    monkeypatch.setattr(os, "open", open_unless_writing)
    return file


def test_the_lock_of_another_users_dead_job_is_taken_over(tmp_path, foreign_lock):
    save(tmp_path / "a")
    assert [file.name for file in tmp_path.iterdir()] == ["a"]


def test_the_lock_of_another_users_running_job_is_respected(tmp_path, foreign_lock):
    with foreign_lock.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(BlockingIOError, match="Another job"):
            save(tmp_path / "a")
    assert foreign_lock.exists()


def test_a_partial_file_that_cannot_be_cleared_is_left_alone(tmp_path, monkeypatch):
    leftover = atomic.partial_folder(tmp_path / "a")
    leftover.mkdir()
    monkeypatch.setattr(atomic.shutil, "rmtree", lambda *_, **__: None)
    with atomic.replacing(tmp_path / "a") as partial:
        assert partial.parent != leftover
        partial.write_text("saved")
    assert (tmp_path / "a").read_text() == "saved"
