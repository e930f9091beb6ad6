"""Saving is atomic, stays in the asset's folder, and never loses another program's change."""

import errno
import os
from dataclasses import replace

import pytest

from cunning.editing import AssetFile, EditError, storing
from cunning.formats.documents import LARGEST_FILE

UNTIDY = "\ufeff# 衛兵 \r\nroot:   idle\n\t\r".encode()


def save(file, text, revision):
    revisions = storing.save([storing.Change(file, text, revision)])
    return revisions and revisions[0]


def overwrite(file, text):
    return save(file, text, storing.read(file).revision)


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this system makes no symbolic links")


def test_opening_and_saving_changes_no_byte_and_not_even_the_time(file):
    file.path.write_bytes(UNTIDY)
    os.utime(file.path, (1, 1))
    stored = storing.read(file)
    assert save(file, *stored) == stored.revision
    assert (file.path.read_bytes(), file.path.stat().st_mtime) == (UNTIDY, 1)


def test_the_first_save_creates_the_file_and_nothing_else(file):
    assert storing.read(file) == ("", None)
    assert save(file, UNTIDY.decode(), None) == storing.read(file).revision
    assert [(path.name, path.read_bytes()) for path in file.root.iterdir()] == [("guard.yaml", UNTIDY)]


def test_a_file_that_was_changed_made_or_removed_meanwhile_is_left_alone(file):
    revision = save(file, "root: a", None)
    file.path.write_text("root: b")
    assert save(file, "root: c", revision) is None
    assert save(file, "root: c", None) is None
    assert file.path.read_text() == "root: b"
    file.path.unlink()
    assert save(file, "root: c", revision) is None
    assert list(file.root.iterdir()) == []


def test_a_change_made_while_the_save_is_being_written_wins(file, monkeypatch):
    revision = save(file, "root: a", None)
    monkeypatch.setattr(os, "fsync", lambda _: file.path.write_text("root: b"))
    assert save(file, "root: c", revision) is None
    assert file.path.read_text() == "root: b"


def test_a_full_disk_leaves_the_old_file_whole(file, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file.path.write_text("root: a")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(EditError, match="cannot be written: No space left"):
        overwrite(file, "root: b")
    assert [path.read_text() for path in file.root.iterdir()] == ["root: a"]


def test_permissions_are_kept_and_obeyed(file):
    file.path.write_text("root: a")
    file.path.chmod(0o640)
    mode = file.path.stat().st_mode
    overwrite(file, "root: b")
    assert file.path.stat().st_mode == mode
    file.path.chmod(0o444)
    with pytest.raises(EditError, match="is read-only"):
        overwrite(file, "root: c")
    assert file.path.read_text() == "root: b"


def test_a_link_inside_the_folder_is_written_through(file):
    (real := file.root / "real.yaml").write_text("root: a")
    link(file.path, real)
    overwrite(file, "root: b")
    assert (file.path.is_symlink(), real.read_text()) == (True, "root: b")


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_out_of_the_folder_is_not(tmp_path, exists):
    (folder := tmp_path.resolve() / "assets").mkdir()
    file, outside = AssetFile(folder / "guard.yaml", folder), tmp_path / "outside.yaml"
    if exists:
        outside.write_text("root: a")
    link(file.path, outside)
    with pytest.raises(EditError, match="leads outside the project's folder"):
        overwrite(file, "root: b")
    assert [path.read_text() for path in tmp_path.glob("*.*")] == ["root: a"] * exists
    assert overwrite(replace(file, root=tmp_path.resolve()), "root: b")


def test_what_could_not_be_opened_again_is_not_saved(file):
    with pytest.raises(EditError, match="larger than the limit"):
        overwrite(file, "#" * (LARGEST_FILE + 1))
    with pytest.raises(EditError, match="half of a character"):
        overwrite(file, "\ud800")
    assert not file.path.exists()


@pytest.mark.parametrize("folder", ["src", "site-packages"])
def test_the_librarys_own_assets_are_saved_only_in_a_checkout(tmp_path, monkeypatch, file, folder):
    library = tmp_path.resolve() / folder / "cunning"
    library.mkdir(parents=True)
    monkeypatch.setattr(storing, "_LIBRARY", library)
    shipped = AssetFile(library / "imp.yaml", library)
    shipped.path.write_bytes(b"root: idle\n")
    assert storing.caution(file) is None
    assert overwrite(file, "root: run\n")
    if folder == "src":
        assert "changes your checkout" in storing.caution(shipped)
        assert overwrite(shipped, "root: run\n")
    else:
        with pytest.raises(EditError, match=r"not saved.*--assets"):
            overwrite(shipped, "root: run\n")
        assert shipped.path.read_bytes() == b"root: idle\n"
