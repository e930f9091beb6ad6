"""A folder of assets, shared files and scenarios, and edits that follow across them."""

from .following import ProjectEdit, Sharing, SharingError, edit_project
from .project import Project

__all__ = ["Project", "ProjectEdit", "Sharing", "SharingError", "edit_project"]
