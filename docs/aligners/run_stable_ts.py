"""stable-ts, given the words: INPUTS OUTPUTS"""

import sys
from pathlib import Path

import soundfile
import stable_whisper
import whisper
import whisper_timestamped

inputs, outputs = map(Path, sys.argv[1:])
model = whisper_timestamped.load_model("openai/whisper-tiny", "cpu")  # it can read Hugging Face's weights
model.set_alignment_heads(whisper._ALIGNMENT_HEADS["tiny"])
stable_whisper.modify_model(model)
for path in inputs.glob("*.wav"):
    audio, _ = soundfile.read(path, dtype="float32")
    found = model.align(audio, path.with_suffix(".txt").read_text().strip(), language="en", verbose=None)
    found.save_as_json(str(outputs / f"{path.stem}.json"))
