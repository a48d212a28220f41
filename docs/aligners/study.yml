# Put the two environments beside this file, as envs/mfa and envs/whisper, and MFA's model as model.zip.
kind: alignment
title: Other people's aligners, on synthetic speech
corpus: {kind: textgrid, path: ../../params/alignment-corpus}
conditions: [clean]
systems:
  pocketsphinx: pocketsphinx
  mfa:
    kind: command
    run: [sh, run_mfa.sh, "{inputs}", "{outputs}", "{folder}", words.dict, model.zip]
    tiers: [word, phone]
  whisperx:
    kind: command
    run: [envs/whisper/bin/python, run_whisperx.py, "{inputs}", "{outputs}"]
    format: whisperx
  stable-ts:
    kind: command
    run: [envs/whisper/bin/python, run_stable_ts.py, "{inputs}", "{outputs}"]
    format: stable-ts
  whisper-timestamped:
    kind: command
    run: [envs/whisper/bin/python, run_whisper_timestamped.py, "{inputs}", "{outputs}"]
    format: whisper
    track: 2
