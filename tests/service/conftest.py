import sys

import pytest


@pytest.fixture
def quick_switches():
    """Threads take turns every few bytecodes, so that a race would show."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)
