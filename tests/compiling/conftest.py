"""The compilers that compiled code is tested with."""

import pytest

from cunning.compiling.remote import PROGRAMS


@pytest.fixture(params=list(PROGRAMS))
def target(request, needs):
    needs(request.param)
    return request.param
