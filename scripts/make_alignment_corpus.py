"""Remakes params/alignment-corpus with flite, whose phone times are the schedule that it synthesized from.

python scripts/make_alignment_corpus.py    (needs flite on PATH, from Debian or conda-forge)
"""

import subprocess
import tempfile
from itertools import islice
from pathlib import Path

import soundfile
from praatio import textgrid

FOLDER = Path(__file__).parent.parent / "params" / "alignment-corpus"
SENTENCES = {
    "slt": [
        "the kettle began to whistle before breakfast",
        "we found seven small shells under the bridge",
        "please bring a jacket because the nights get cold",
        "her garden was full of yellow roses",
    ],
    "rms": [
        "my brother keeps his bicycle in the kitchen",
        "the children watched a film about penguins",
        "nobody knows who painted the old church door",
        "fresh bread tastes good with butter and jam",
    ],
    "awb": [
        "a thick fog covered the valley this morning",
        "she measured the table with a piece of string",
        "the last train leaves just after midnight",
        "you should choose the green one for the boy",
    ],
}


def flite(voice: str, text: str, sound: Path) -> list[tuple[float, float, str]]:
    command = ["flite", "-voice", voice, "-psdur", "-t", text, "-o", str(sound)]
    pairs = [item.split(":") for item in subprocess.check_output(command, text=True).split()]
    ends = [float(end) for _, end in pairs]
    return [(start, end, phone) for start, end, (phone, _) in zip([0.0, *ends], ends, pairs, strict=False)]


def make(voice: str, text: str, target: Path, scratch: Path) -> None:
    # flite prints no word times, but a word has as many phones in a sentence as it has alone.
    lengths = [sum(phone != "pau" for _, _, phone in flite(voice, word, scratch)) for word in text.split()]
    phones = flite(voice, text, scratch)
    audio, rate = soundfile.read(scratch, dtype="int16")
    phones[-1] = (phones[-1][0], len(audio) / rate, "pau")  # the closing pause ends with the audio
    speech = iter([phone for phone in phones if phone[2] != "pau"])
    parts = [list(islice(speech, length)) for length in lengths]
    if [*map(len, parts)] != lengths or next(speech, None):
        raise SystemExit(f"the words of '{text}' do not account for its phones")
    words = [(part[0][0], part[-1][1], word) for part, word in zip(parts, text.split(), strict=True)]
    grid = textgrid.Textgrid()
    for name, intervals in (("words", words), ("phones", phones)):
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, len(audio) / rate))
    grid.save(str(target.with_suffix(".TextGrid")), "short_textgrid", includeBlankSpaces=True)
    soundfile.write(target.with_suffix(".flac"), audio, rate)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for voice, sentences in SENTENCES.items():
            (FOLDER / voice).mkdir(parents=True, exist_ok=True)
            for number, text in enumerate(sentences, 1):
                make(voice, text, FOLDER / voice / f"{voice}_{number}", Path(scratch, "speech.wav"))


if __name__ == "__main__":
    main()
