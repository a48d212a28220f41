"""Systems and metrics for the tests, most of them broken on purpose."""

import ctypes
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np


def misbehave(fault):
    print("about to misbehave", flush=True)
    if fault == "raise":
        raise RuntimeError(f"the planted fault in {Path.cwd() / 'secret' / 'weights.bin'}")
    actions = {
        "segfault": lambda: ctypes.string_at(0),
        "hang": lambda: time.sleep(1000),
        "memory": lambda: np.ones(2**29),
        "killed": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "exit": lambda: sys.exit(0),
        "vanish": lambda: os._exit(0),
    }
    actions.get(fault, lambda: None)()


class Vocoder:
    """A copy with a little noise. While a file named `broken` exists, decoding fails."""

    def __init__(self, noise=0.001):
        self.noise = noise

    def analyze(self, audio, rate):
        return {"audio": audio}

    def synthesize(self, features, rate, edit):
        if Path("broken").exists():
            raise RuntimeError("slot 1 is not the Nyquist frequency")
        return features["audio"] + self.noise * np.random.standard_normal(len(features["audio"]))


class Faulty(Vocoder):
    """The length of a recording chooses its fault, so that one worker meets them all."""

    def __init__(self, faults):
        self.faults = faults

    def synthesize(self, features, rate, edit):
        audio = features["audio"]
        fault = self.faults[len(audio) % 100]
        misbehave(fault)
        outputs = {"nan": audio * np.nan, "silence": audio * 0, "nothing": None, "half": audio[:9000]}
        return outputs.get(fault, audio)

    def score(self, reference, output, rate, edit):
        fault = self.faults[len(output) % 100]
        misbehave(fault)
        return {"nan": np.nan, "nothing": None}.get(fault, 1.0)


class Waiting(Vocoder):
    """While a file named `hold` exists, its third decoding stops and says in which process."""

    calls = 0

    def synthesize(self, features, rate, edit):
        self.calls += 1
        while self.calls == 3 and Path("hold").exists():
            Path("held", str(os.getpid())).touch()
            time.sleep(0.05)
        return super().synthesize(features, rate, edit)


class Late(Vocoder):
    def synthesize(self, features, rate, edit):
        return np.pad(features["audio"], (rate // 50, 0))


class Length:
    def score(self, reference, output, rate, edit):
        return len(output) / rate


class Unsteady(Vocoder):
    """No two of its renderings are the same."""

    def synthesize(self, features, rate, edit):
        audio = super().synthesize(features, rate, edit)
        return audio + 0.01 * np.random.default_rng().standard_normal(len(audio))
