"""whisper-timestamped, recognising the words: INPUTS OUTPUTS"""

import json
import sys
from pathlib import Path

import soundfile
import whisper_timestamped

inputs, outputs = map(Path, sys.argv[1:])
model = whisper_timestamped.load_model("openai/whisper-tiny", "cpu")
for path in inputs.glob("*.wav"):
    found = whisper_timestamped.transcribe(model, soundfile.read(path, dtype="float32")[0], language="en")
    (outputs / f"{path.stem}.json").write_text(json.dumps(found))
