# Downloads Mimi (385 MB). `--corpus` runs the same sweep on other recordings.
title: Mimi and Opus across bit rates
question: How does quality rise with bit rate for a neural codec and a classic one?
corpus: {kind: csv, path: demo-corpus/recordings.csv}
rate: 24000
edits: [0]
systems:
  mimi-4: {kind: neural_codec, model: kyutai/mimi, codebooks: 4}
  mimi-8: {kind: neural_codec, model: kyutai/mimi, codebooks: 8}
  mimi-16: {kind: neural_codec, model: kyutai/mimi, codebooks: 16}
  mimi-32: {kind: neural_codec, model: kyutai/mimi, codebooks: 32}
  opus-6: {kind: opus, kbps: 6}
  opus-9: {kind: opus, kbps: 9}
  opus-12: {kind: opus, kbps: 12}
  opus-24: {kind: opus, kbps: 24}
metrics: [pesq, stoi, mstft, visqol_speech]
