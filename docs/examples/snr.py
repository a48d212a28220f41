import numpy as np


class Snr:
    def score(self, reference, output, rate, edit):
        return 10 * np.log10(np.sum(reference**2) / np.sum((output - reference) ** 2))
