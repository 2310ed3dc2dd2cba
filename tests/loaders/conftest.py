import pytest

from tests.loaders.desk import read_files, write


@pytest.fixture
def read(tmp_path):
    return lambda *contents, **options: read_files(write(tmp_path, *contents), **options)
