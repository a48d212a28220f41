# Needs no licensed data. Downloads two public models, about 0.5 GB.
kind: alignment
title: Word and phone timing, clean and degraded
corpus: {kind: textgrid, path: alignment-corpus}
systems:
  pocketsphinx: {kind: pocketsphinx}
  wav2vec2: {kind: ctc, model: facebook/wav2vec2-base-960h}
  pocketsphinx-asr: {kind: pocketsphinx, track: 2}
  wav2vec2-asr: {kind: ctc, model: facebook/wav2vec2-base-960h, track: 2}
  whisper-tiny: {kind: whisper, model: openai/whisper-tiny}
  whisper-then-pocketsphinx: {kind: pocketsphinx, words_from: whisper-tiny}
