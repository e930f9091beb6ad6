"""Edits an asset's text, and keeps its comments, order and style."""

from .asset_file import AssetFile
from .data import Address, EditError
from .edits import apply_edits

__all__ = ["Address", "AssetFile", "EditError", "apply_edits"]
