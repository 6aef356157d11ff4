import pytest

from fivesums._kernels.dispatch import supported_variants, use_variant


@pytest.fixture(autouse=True, params=supported_variants(), scope="module")
def variant(request):
    use_variant(request.param)
    yield request.param
    use_variant(supported_variants()[-1])
