"""The version is in the source, since a copy of the package inside a game has no metadata."""

VERSION = "0.1.0"
