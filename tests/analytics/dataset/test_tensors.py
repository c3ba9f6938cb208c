import numpy as np
import pytest
import torch

from analytics.dataset.tensors import read_tensor, write_tensor

TABLE = np.arange(600).reshape(20, 30)


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
@pytest.mark.parametrize("array", [TABLE, TABLE.T, TABLE[0], TABLE[:2, :0]])
def test_torch_reads_what_we_write(array, dtype, tmp_path):
    write_tensor(path := tmp_path / "x.pt", array, dtype)
    mapped, whole = (torch.load(path, weights_only=True, mmap=mmap).numpy() for mmap in (True, False))
    for found in (mapped, whole, read_tensor(path)):
        assert (found.dtype, found.flags.aligned) == (dtype, True)
        assert np.array_equal(found, array)


@pytest.mark.parametrize("zipped", [True, False])
def test_we_read_what_torch_writes(zipped, tmp_path):
    whole = torch.from_numpy(TABLE)
    tensors = (whole, whole.T[3:, ::2], whole[:0], whole.double(), whole > 9, torch.nn.Parameter(whole.float()))
    for number, tensor in enumerate(tensors):
        torch.save(tensor, path := tmp_path / f"{number}.pt", _use_new_zipfile_serialization=zipped)
        read_tensor(path)[:] = 0  # which must not reach the file
        assert np.array_equal(read_tensor(path), tensor.detach().numpy())
