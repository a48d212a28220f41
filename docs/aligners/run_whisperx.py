"""WhisperX's aligner, given the words: INPUTS OUTPUTS"""

import json
import sys
from pathlib import Path

import soundfile
import whisperx

inputs, outputs = map(Path, sys.argv[1:])
model, facts = whisperx.load_align_model("en", "cpu", "facebook/wav2vec2-base-960h")
for path in inputs.glob("*.wav"):
    audio, rate = soundfile.read(path, dtype="float32")
    said = [{"text": path.with_suffix(".txt").read_text().strip(), "start": 0, "end": len(audio) / rate}]
    found = whisperx.align(said, model, facts, audio, "cpu")
    (outputs / f"{path.stem}.json").write_text(json.dumps(found))
