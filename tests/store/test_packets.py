import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.errors import AvttsError
from avtts.store import packets
from avtts.store.arrays import load_array, save_arrays
from avtts.store.packets import Packets, PacketWriter
from tests.small_builds import disk_full_after


@given(st.lists(st.binary(max_size=20), max_size=12))
def test_packets_come_back_across_files(tmp_path_factory, written):
    folder = tmp_path_factory.mktemp("packets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packets, "MAX_FILE_BYTES", 20)
        with PacketWriter(folder, "some") as writer:
            for packet in written:
                writer.add(packet)
    assert [bytes(packet) for packet in Packets(folder, "some")] == written
    assert all(path.stat().st_size <= 20 for path in folder.glob("*.bin"))


@pytest.mark.parametrize("shape", [(0,), (3,), (2, 0), (4, 2)])
def test_an_array_comes_back_plain_and_read_only(tmp_path, shape):
    array = np.arange(np.prod(shape), dtype=np.int16).reshape(shape)
    save_arrays(tmp_path, some=array)
    loaded = load_array(tmp_path, "some")
    assert type(loaded) is np.ndarray
    assert not loaded.flags.writeable
    np.testing.assert_array_equal(loaded, array, strict=True)


def test_a_pickle_is_not_loaded(tmp_path):
    np.save(tmp_path / "some.npy", np.array([{"a": 1}]), allow_pickle=True)
    with pytest.raises(AvttsError, match="damaged"):
        load_array(tmp_path, "some")


def test_any_damage_to_a_header_is_a_clear_error_or_harmless(tmp_path):
    save_arrays(tmp_path, some=np.arange(50))
    whole = (tmp_path / "some.npy").read_bytes()
    refused = 0
    for place in range(128):
        for byte in b"\0(9":
            (tmp_path / "other.npy").write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
            try:
                load_array(tmp_path, "other")
            except AvttsError:
                refused += 1
    assert refused > 200


def test_a_full_disk_is_never_silent(tmp_path):
    with pytest.raises(OSError, match="too large"), disk_full_after(1000):
        save_arrays(tmp_path, some=np.zeros(200))
