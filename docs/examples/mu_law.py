import numpy as np


class MuLaw:
    def __init__(self, bits=8):
        self.mu = 2 ** (bits - 1) - 1

    def analyze(self, audio, rate):
        level = np.log1p(self.mu * np.abs(audio)) / np.log1p(self.mu)
        return {"codes": np.round(np.sign(audio) * level * self.mu).astype(np.int16)}

    def synthesize(self, features, rate, edit):
        level = features["codes"] / self.mu
        return np.sign(level) * np.expm1(np.abs(level) * np.log1p(self.mu)) / self.mu
