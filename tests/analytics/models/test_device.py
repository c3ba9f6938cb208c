"""The GPUs here are imitated: these test our choices, and nothing of CUDA."""

import warnings
from types import SimpleNamespace

import pytest
import torch

from analytics.features.text import make_encoder, pretrained
from analytics.models import device
from analytics.models.device import choose_device, claim_device
from cypher.errors import FlocklensError
from tests.samples import command


@pytest.fixture
def two_gpus(monkeypatch, tmp_path):
    ones = torch.ones
    monkeypatch.setenv("FLOCKLENS_CACHE", str(tmp_path))
    monkeypatch.setattr(torch, "ones", lambda *shape, device: ones(*shape))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda number: SimpleNamespace(uuid=f"card{number}"))
    monkeypatch.setattr(device, "_claims", [])
    caches = (device._has_cuda, device._or_cpu, claim_device)
    for each in caches:
        each.cache_clear()
    yield
    for each in caches:
        each.cache_clear()


def test_a_gpu_that_cannot_compute_is_passed_over_once_or_refused(two_gpus, monkeypatch, capsys):
    def too_old(*_, device):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging...")

    monkeypatch.setattr(torch, "ones", too_old)
    assert [choose_device().type, choose_device().type] == ["cpu", "cpu"]
    (said,) = capsys.readouterr().err.splitlines()
    assert "Using the CPU" in said and "no kernel image" in said
    with pytest.raises(FlocklensError, match=r"no kernel image.*--device cpu"):
        choose_device("cuda:1")


def test_an_old_driver_is_named(two_gpus, monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(warnings.warn("The driver is too old", stacklevel=1)))
    assert choose_device().type == "cpu"
    assert "driver is too old" in capsys.readouterr().err


def test_each_worker_takes_a_gpu_of_its_own_while_there_are_any(two_gpus, monkeypatch):
    lock = device.FileLock
    monkeypatch.setattr(device, "FileLock", lambda path, **_: lock(path, blocking=False))  # as in separate processes
    assert [claim_device.__wrapped__("auto") for _ in range(3)] == ["cuda:0", "cuda:1", "cpu"]


def test_the_option_reaches_an_encoder_within_refresh_and_a_full_gpu_names_the_mend(two_gpus, monkeypatch, tmp_path):
    def encode(*_, **__):
        raise torch.OutOfMemoryError

    given = []
    monkeypatch.setattr(pretrained, "load_model", lambda _, on: given.append(on) or SimpleNamespace(encode=encode))
    monkeypatch.setattr("analytics.refresh.finish_loads", lambda _: make_encoder("labse").encode(tmp_path, 1))
    for option in (["--device", "cuda:1"], ["--device", "cpu"], []):
        done = command("analytics", "refresh", *option, "--project", tmp_path / "project", check=False)
        assert "The GPU is out of memory. Use --device cpu." in done.stderr
    assert given == ["cuda:1", "cpu", "cuda"]
