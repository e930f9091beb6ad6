"""`cunning test --on`: plays each story on a brain and on compiled code, in step, and compares the two."""

from .stage import CompiledStage

__all__ = ["CompiledStage"]
