"""An asset in a temporary folder, and edits of its text."""

import pytest

from cunning.editing import AssetFile, apply_edits


@pytest.fixture
def file(tmp_path):
    return AssetFile(tmp_path / "guard.yaml", tmp_path.resolve())


@pytest.fixture
def edit(file):
    """`edit(text, "rename", at=[...], name="Rest")` gives the `text`, what is `selected`, and `notes`."""
    return lambda text, do, **arguments: apply_edits(file, text, [{"do": do, **arguments}])
