"""Lines of JSONL from the Python objects that some aligners return, with the fields of their own source.

Copy this file into the aligner's environment; it needs nothing else.
"""

import json
from collections.abc import Iterable
from typing import Any

Units = Iterable[tuple[str, float, float]]


def line(utterance: str, words: Units, ipa: Units | None = None) -> str:
    """For any other system, from its labels, starts and ends in seconds."""
    tiers = {"words": words} | ({} if ipa is None else {"phones": ipa})
    listed = {
        name: [{"label": label, "start": float(start), "end": float(end)} for label, start, end in units]
        for name, units in tiers.items()
    }
    return json.dumps({"utt_id": utterance, "source": "ipa", **listed}, ensure_ascii=False)


def qwen(utterance: str, result: Any) -> str:
    """qwen-asr 0.0.6: an aligner's result, or a transcription's `time_stamps`."""
    return line(utterance, ((item.text, item.start_time, item.end_time) for item in result))


def crisperwhisper(utterance: str, result: Any) -> str:
    """crisperwhisper 2.0.3: a transcription with word timestamps."""
    return line(utterance, ((item.word, item.start, item.end) for item in result.words))


def parakeet(utterance: str, hypothesis: Any) -> str:
    """NeMo 3.0: a hypothesis from `transcribe(..., timestamps=True)`."""
    return line(
        utterance, ((item["word"], item["start"], item["end"]) for item in hypothesis.timestamp["word"])
    )


def bournemouth(utterance: str, result: Any) -> str:
    """bournemouth-forced-aligner 2.0.0, for a clip that is one segment."""
    (segment,) = result["segments"]
    words, phones = (
        [(item[label], item["start_ms"] / 1000, item["end_ms"] / 1000) for item in segment[tier]]
        for tier, label in (("words_ts", "word"), ("phoneme_ts", "ipa_label"))
    )
    return line(utterance, words, phones)
