"""The typed form: functions of structured statements over records, which every emitter reads."""

from .code import Code, Column, Exit, Flags, Variable, routine
from .statements import Function, Hook
from .types import (
    ANY,
    BITS,
    BOOL,
    BYTE,
    FLOAT,
    LIST,
    LONG,
    SHORT,
    TEXT,
    THING,
    WORD,
    Field,
    Numbering,
    Record,
    Type,
    type_with,
)
from .values import Operand, Value

__all__ = ["ANY", "BITS", "BOOL", "BYTE", "FLOAT", "LIST", "LONG", "SHORT", "TEXT", "THING", "WORD"]
__all__ += ["Code", "Column", "Exit", "Field", "Flags", "Function", "Hook", "Numbering", "Operand", "Record"]
__all__ += ["Type", "Value", "Variable", "routine", "type_with"]
