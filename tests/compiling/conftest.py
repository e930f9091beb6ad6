"""The compilers that compiled code is tested with."""

import pytest

from cunning.compiling.remote import PROGRAMS, ToolError, programs_for


@pytest.fixture(scope="session")
def needs(lacking):
    """`needs(target)` gives its programs, or skips the test. In CI that is a failure."""

    def programs(target):
        try:
            return programs_for(target)
        except ToolError as error:
            return lacking(str(error))

    return programs


@pytest.fixture(params=list(PROGRAMS))
def target(request, needs):
    needs(request.param)
    return request.param
