import pytest
from reading import Reader

from hitherto import Memory


@pytest.fixture(scope="session")
def reader(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("home"), embeddings="none") as memory:
        yield Reader(memory)


@pytest.fixture
def memory(reader):
    return reader.fresh()
