import numpy as np
import pytest

from newsloom.runtime.model_cache import unpacked_arrays


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives a model's bytes, and whether they had to be unpacked."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def load(content):
        (source := tmp_path / "model").write_bytes(content)
        calls = []

        def unpack():
            calls.append(1)
            return {"part": np.frombuffer(content, np.uint8)}

        return unpacked_arrays(source, ["part"], unpack)["part"].tobytes(), bool(calls)

    return load


def test_a_model_is_unpacked_again_only_when_it_changes(load):
    assert [load(b"one"), load(b"one"), load(b"two")] == [
        (b"one", True),
        (b"one", False),
        (b"two", True),
    ]


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_file_that_was_cut_short_is_made_again(load, tmp_path, kept):
    load(b"one")
    (path,) = (tmp_path / "cache/newsloom").iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    assert [load(b"one"), load(b"one")] == [(b"one", True), (b"one", False)]


def test_it_needs_no_folder(load, tmp_path):
    (tmp_path / "cache").touch()
    assert [load(b"one"), load(b"one")] == [(b"one", True)] * 2
