"""The words in recognisers' and services' saved JSON, each with its own layout and unit of time."""

from collections.abc import Callable, Iterable
from typing import Any

# A label, a start and an end in seconds. A time that the source left out is None.
Unit = tuple[str, Any, Any]


def _plain(words: Iterable[Any], label: str, per_second: int = 1) -> list[Unit]:
    times = [(word.get("start"), word.get("end")) for word in words]
    scaled = [[None if time is None else time / per_second for time in pair] for pair in times]
    return [(word[label], start, end) for word, (start, end) in zip(words, scaled, strict=True)]


def whisper(saved: Any) -> list[Unit]:
    """openai-whisper, WhisperX, stable-ts, whisper-timestamped, transformers and OpenAI's verbose JSON."""
    if "chunks" in saved:
        return [(chunk["text"], *chunk["timestamp"]) for chunk in saved["chunks"]]
    words = saved.get("words") or [word for segment in saved["segments"] for word in segment["words"]]
    return _plain(words, "word" if words and "word" in words[0] else "text")


def _alternatives(items: Iterable[Any], kind: str) -> list[Unit]:
    """Speechmatics wraps a date or a sum in an entity, whose `spoken_form` holds the words as said."""
    unwrapped = (word for item in items for word in item.get("spoken_form") or [item])
    spoken = (item for item in unwrapped if item["type"] in (kind, "entity"))
    return [(item["alternatives"][0]["content"], item["start_time"], item["end_time"]) for item in spoken]


def azure(saved: Any) -> list[Unit]:
    if "phrases" in saved:  # the fast transcription API
        words = [word for phrase in saved["phrases"] for word in phrase["words"]]
        names, per_second = ("text", "offsetMilliseconds", "durationMilliseconds"), 1000
    else:
        words = [] if saved.get("RecognitionStatus") == "NoMatch" else saved["NBest"][0]["Words"]
        names, per_second = ("Word", "Offset", "Duration"), 10_000_000
    rows = ([word[name] for name in names] for word in words)
    return [(label, start / per_second, (start + length) / per_second) for label, start, length in rows]


def google(saved: Any) -> list[Unit]:
    def seconds(word: Any, edge: str) -> str:
        return word.get(f"{edge}Offset", word.get(f"{edge}Time", "0s")).removesuffix("s")

    best = [alternative for result in saved["results"] for alternative in result.get("alternatives", [])[:1]]
    words: list[Any] = []
    for later in (each["words"] for each in best if each.get("transcript") or "words" in each):
        # With diarisation, a result repeats the words of those before it, from the start of the audio.
        repeats = words and later and any(key in later[0] for key in ("speakerTag", "speakerLabel"))
        start = float(seconds(later[0], "start")) if repeats else 0
        words = later if repeats and start <= float(seconds(words[0], "start")) else words + later
    if words and not any(key in word for word in words for key in ("endOffset", "endTime")):
        raise KeyError("endOffset")
    return [(word["word"], seconds(word, "start"), seconds(word, "end")) for word in words]


def olign_phones(saved: Any) -> list[Unit]:
    return [
        (p["ph"], p["begin"], p["end"]) for word in saved["result"]["words"] for p in word.get("phones", ())
    ]


WORD_READERS: dict[str, Callable[[Any], list[Unit]]] = {
    "whisper": whisper,
    "whisperx": whisper,
    "stable-ts": whisper,
    "olign": lambda saved: [(word["word"], word["begin"], word["end"]) for word in saved["result"]["words"]],
    "amazon": lambda saved: _alternatives(saved["results"]["items"], "pronunciation"),
    "assemblyai": lambda saved: _plain(saved["words"], "text", 1000),
    "azure": azure,
    "deepgram": lambda saved: _plain(saved["results"]["channels"][0]["alternatives"][0]["words"], "word"),
    "elevenlabs": lambda saved: _plain([word for word in saved["words"] if word["type"] == "word"], "text"),
    "google": google,
    "ibm": lambda saved: [
        word for result in saved["results"] for word in result["alternatives"][0]["timestamps"]
    ],
    "speechmatics": lambda saved: _alternatives(saved["results"], "word"),
}
