"""The published models against the straightforward script: the makers' code, one pair at a time."""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from shutil import copytree
from typing import Any

import numpy as np
import yaml
from scipy.signal import resample_poly

from benchmarks.makers import makers_model, makers_score
from benchmarks.measuring import clip, seconds_of, side_by_side, write_study
from copysynth.core.locations import STUDIES
from copysynth.metrics import UtmosV2
from copysynth.metrics.ecapa import ecapa_network
from copysynth.plan.model import Key
from copysynth.runs.attempt import attempting
from copysynth.runs.processes import WORKER_ENVIRONMENT, worker_count
from copysynth.runs.run import Run
from copysynth.runs.worker import tune_process
from copysynth.study.request import Request

RECORDINGS_A_CORE = 1
SETTINGS = {False: "as shipped", True: "with our memory settings"}
_makers = cache(makers_model)


def _as_a_worker() -> None:
    """Huge pages and the allocator's settings, before torch loads."""
    os.environ.update(WORKER_ENVIRONMENT)
    tune_process()


def _processes(number: int, tuned: bool) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(number, get_context("spawn"), _as_a_worker if tuned else None)


def _standins(folder: Path) -> dict[str, Path]:
    # Imported late, because spawned processes import this module and must not load torch yet.
    from benchmarks.standins import write_standins

    return write_standins(folder)


def _makers_clip(weights: Path, audio: np.ndarray) -> float:
    return makers_score(_makers(weights), audio)


@cache
def _ours(weights: Path) -> UtmosV2:
    metric = UtmosV2()
    metric.bind({"weights 1": weights})
    return metric


def _our_clip(weights: Path, audio: np.ndarray) -> float:
    return _ours(weights).score(None, audio, 24_000, 0)


def utmosv2(folder: Path) -> Iterator[str]:
    weights = _standins(folder)["utmosv2"]
    audio = resample_poly(clip(6, 6), 1, 2)
    with _processes(1, tuned=True) as ours:
        for tuned, name in SETTINGS.items():
            with _processes(1, tuned) as theirs:
                makers, own = (
                    partial(_waiting, pool, work, weights, audio)
                    for pool, work in ((theirs, _makers_clip), (ours, _our_clip))
                )
                difference = abs(makers() - own())
                yield (
                    f"a clip, against the makers' code {name}: {side_by_side(makers, own, 5)}; "
                    f"scores within {difference:.0e}"
                )
        yield _waiting(ours, _arithmetic, weights, audio)


def _arithmetic(weights: Path, audio: np.ndarray) -> str:
    """How long the makers' multiplications would take at this core's best speed, with nothing else to do."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from copysynth.components.torch_runtime import PackedLinear

    with FlopCounterMode(display=False) as counter:
        _makers_clip(weights, audio)
    layer = torch.nn.Linear(1024, 1024).requires_grad_(False)
    rows = torch.randn(1024, 1024)
    fastest = min(seconds_of(partial(each, rows)) for each in [layer, PackedLinear(layer)] * 20)
    needed, best = counter.get_total_flops() / 1e9, 2 * 1024**3 / fastest / 1e9
    return f"the network is {needed:.0f} GFLOP: {needed / best:.2f} s at this core's best, {best:.0f} GFLOP/s"


def _waiting(pool: ProcessPoolExecutor, *call: Any) -> Any:
    return pool.submit(*call).result()


@cache
def _embedders(ecapa: Path, scoreq: Path) -> dict[str, Any]:
    import onnxruntime
    import torch
    from speechbrain.lobes.features import Fbank

    network = ecapa_network().eval()
    filter_bank = Fbank(n_mels=80)
    options = onnxruntime.SessionOptions()
    network.load_state_dict(torch.load(ecapa))
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(scoreq, options)

    @torch.inference_mode()
    def speaker(audio: np.ndarray) -> np.ndarray:
        features = filter_bank(torch.tensor(audio[None], dtype=torch.float32))
        return network(features - features.mean(1)).ravel().numpy()

    def quality(audio: np.ndarray) -> np.ndarray:
        return session.run(None, {"audio": np.pad(audio, (0, -len(audio) % 320)).astype(np.float32)[None]})[0]

    return {"ecapa": speaker, "scoreq": quality}


def _plain_score(
    weights: dict[str, Path], key: Key, original: np.ndarray, output: np.ndarray, rate: int
) -> float:
    from pystoi import stoi

    if key.metric == "utmosv2":
        return _makers_clip(weights["utmosv2"], resample_poly(output, 24_000, rate))
    x = resample_poly(original, 1, 3)
    y = resample_poly(output.astype(float), 16_000, rate)
    x, y = (x[: len(y)], y[: len(x)]) if key.span == "common" else (x, y)
    if key.metric == "estoi":
        return stoi(x, y, 16_000, extended=True)
    a, b = map(_embedders(weights["ecapa"], weights["scoreq"])[key.metric], (x, y))
    return float(
        a @ b / np.linalg.norm(a) / np.linalg.norm(b) if key.metric == "ecapa" else np.linalg.norm(a - b)
    )


def recording(folder: Path) -> Iterator[str]:
    """From finished waveforms to all their scores, on every core, with loading the models included."""
    weights, cores, turn = _standins(folder), worker_count(3), count()
    settings = yaml.safe_load((STUDIES / "vctk.yml").read_text()) | {"examples": None}
    settings["metrics"] = [
        *({"kind": n, "checkpoints": [{"path": str(p)}]} for n, p in weights.items()),
        "estoi",
    ]
    study = write_study(folder, RECORDINGS_A_CORE * cores, 4.7, **settings)
    with attempting(Request(study=str(study), out=folder / "made").load()) as attempt:
        attempt.live_progress = None
        attempt.work("analysis", "output")
    run, scores = Run(folder / "made"), {}

    def plain(tuned: bool) -> None:
        outputs = {key.identity: run.sound(key) for key in run.keys("output")}
        with _processes(cores, tuned) as pool:
            futures = {}
            for key in run.keys("score"):
                original = run.original(key.recording)
                output = outputs.get(key.needs, original)
                futures[key.identity] = pool.submit(_plain_score, weights, key, original.audio, *output[:2])
        scores.update({identity: future.result() for identity, future in futures.items()})

    def ours() -> None:
        with attempting(
            Request(study=str(study), out=copytree(run.folder, folder / f"run{next(turn)}")).load(), cores
        ) as scoring:
            scoring.live_progress = None
            scoring.work("score")

    for tuned, name in SETTINGS.items():
        ratio = side_by_side(partial(plain, tuned), ours, 1)
        states = Run(folder / "run0").states
        difference = max(
            abs(states[key].record.read(dict)["scores"][""] - value) for key, value in scores.items()
        )
        yield (
            f"{len(scores)} keys on {cores} cores, against the loop {name}: "
            f"{ratio}; scores within {difference:.0e}"
        )
