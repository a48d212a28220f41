# Give your licensed copy with --corpus. `copysynth init` writes a study that also names MUSAN and the room responses.
kind: alignment
title: Word and phone timing on TIMIT's core test set
corpus: {kind: timit, split: core}
systems:
  pocketsphinx: {kind: pocketsphinx}
  wav2vec2: {kind: ctc, model: facebook/wav2vec2-base-960h}
  pocketsphinx-asr: {kind: pocketsphinx, track: 2}
  wav2vec2-asr: {kind: ctc, model: facebook/wav2vec2-base-960h, track: 2}
  whisper-base: {kind: whisper, model: openai/whisper-base}
  whisper-then-pocketsphinx: {kind: pocketsphinx, words_from: whisper-base}
