"""A crowd's inputs and its blackboard, as the game sees them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..expressions import Type, did_you_mean
from ..model.declarations import Variable
from .program import Array


class Variables(Mapping[str, Array]):
    """Arrays by name, with one element for each member. Write into them, or assign to have values checked."""

    def __init__(self, noun: str, declared: Mapping[str, Variable]) -> None:
        self._noun = noun
        self._declared = declared
        self._arrays: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            if name in self._declared:
                raise KeyError(
                    f'the {self._noun} "{name}" has no array: it is no number, bool or listed text'
                )
            raise KeyError(f'no {self._noun} "{name}"{did_you_mean(name, self._arrays)}')
        return self._arrays[name]

    def __setitem__(self, name: str, values: Any) -> None:
        array = self[name]
        # `inputs["x"] += 1` has done its work by now.
        if values is not array:
            array[:] = self._checked(name, values, len(array))

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def code(self, name: str, text: str) -> int:
        """Return the number for a text in the array `name`: its index in the declared `values`."""
        options = self._options(name) if self[name].dtype.kind == "u" else []
        if text not in options:
            hint = did_you_mean(text, options, f"its values are {', '.join(options)}") if options else ""
            raise ValueError(f'the {self._noun} "{name}" cannot be "{text}"{hint}')
        return options.index(text)

    def _options(self, name: str) -> list[str]:
        declared = self._declared[name]
        return list(declared.values) if declared._known_type is Type.STR else []

    def _checked(self, name: str, values: Any, count: int) -> Array:
        """Return one value, or one for each of `count` members, as the array `name` can hold them."""
        dtype, given, what = self[name].dtype, np.asarray(values), f'the {self._noun} "{name}"'
        if given.shape not in ((), (count,)):
            raise ValueError(f"{what} takes one value or {count:,}, not an array of shape {given.shape}")
        if self._options(name) and given.dtype.kind in "UOT":
            texts, indices = np.unique(given.astype(object).astype(str), return_inverse=True)
            codes = np.array([self.code(name, str(text)) for text in texts], dtype)
            return codes[indices].reshape(given.shape)
        if given.size and given.dtype.kind not in {"b": "b", "f": "biuf"}.get(dtype.kind, "iu"):
            noun = self._declared[name]._known_type.noun
            raise TypeError(f"{what} is {noun}, and cannot take {given.dtype}")
        if dtype.kind in "iu":
            self._check_range(name, given)
        return given

    def _check_range(self, name: str, numbers: Array) -> None:
        options = self._options(name)
        least, most = (0, len(options) - 1) if options else (-(2**63), 2**63 - 1)
        if numbers.size and (numbers.max() > most or (numbers.dtype.kind == "i" and numbers.min() < least)):
            at = int(numbers.argmax() if numbers.max() > most else numbers.argmin())
            legend = ", ".join(f"{index} for {option}" for index, option in enumerate(options))
            raise ValueError(
                f'the {self._noun} "{name}" cannot be {numbers.flat[at]}, as it is at index {at}'
                + (f"; its codes are {legend}" if options else "")
            )

    def _settings(self, settings: Mapping[str, Any], count: int) -> dict[str, Array]:
        """Return what new members begin with. Like a brain's, settings must be in their declared range."""
        wanted = {name: getattr(self._declared[name], "default", 0) for name in self} | dict(settings)
        begin_with = {name: self._checked(name, each, count) for name, each in wanted.items()}
        for name in settings:
            declared, values = self._declared[name], begin_with[name]
            if declared._known_type.is_number and values.size:
                suspects = np.unique(values) if declared.values else np.array([values.min(), values.max()])
                for value in suspects.astype(self[name].dtype).tolist():
                    if why := declared._objection(value):
                        raise ValueError(f'the {self._noun} "{name}" {why}')
        return begin_with
