# Run with: copysynth report docs/examples/study.yml --corpus YOUR_RECORDINGS
title: Three ways in, against WORLD
corpus: {kind: folder, path: ../../params/demo-corpus/cori}
rate: 16000
edits: [0, 3]
systems:
  world: {kind: world}
  mine: {kind: python, object: "mu_law.py:MuLaw", settings: {bits: 6}, edits: [0]}
  tool: {kind: command, run: [python, quantize.py, "{input}", "{output}"], edits: [0]}
metrics:
  - estoi
  - {kind: python, name: snr, object: "snr.py:Snr", better: higher, unit: dB}
  - {kind: command, name: peak, run: [python, peak.py, "{output}"], better: none, reference: false}
