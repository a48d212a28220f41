"""Whisper, at any size, through transformers: greedy transcripts and their word timestamps."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from copysynth.alignment.aligner import RATE, Aligner, HubModel
from copysynth.alignment.formats import timed
from copysynth.alignment.intervals import Transcription
from copysynth.alignment.services import whisper
from copysynth.alignment.words import trimmed

TOKENS_PER_SECOND = 12  # well above speech; it stops a repetition loop early


class WhisperModel(HubModel):
    model: str = "openai/whisper-base"
    language: str = "en"

    credit: ClassVar = "Whisper (OpenAI; MIT) through Hugging Face Transformers"

    @cached_property
    def pipeline(self) -> Any:
        from transformers import pipeline

        from copysynth.components.torch_runtime import pack_linear

        loaded = pipeline(
            "automatic-speech-recognition", str(self.folder), device=self.device, dtype="float32"
        )
        if self.device == "cpu":
            pack_linear(loaded.model)
        return loaded

    def decode(self, audio: np.ndarray, timestamps: bool | str) -> Any:
        seconds = len(audio) / RATE
        options: dict[str, Any] = {
            "num_beams": 1,
            "max_new_tokens": 20 + int(TOKENS_PER_SECOND * min(seconds, 30)),
        }
        if self.pipeline.model.generation_config.is_multilingual:
            options |= {"language": self.language, "task": "transcribe"}
        # Past 30 s Whisper needs timestamps to find where to go on.
        return self.pipeline(
            audio.astype(np.float32), return_timestamps=timestamps or seconds > 30, generate_kwargs=options
        )

    def transcribe(self, audio: np.ndarray) -> str:
        return self.decode(audio, False)["text"]

    def normalized(self, text: str) -> str:
        tokenizer = self.pipeline.tokenizer
        return (
            tokenizer.normalize(text) if self.language == "en" else tokenizer.basic_normalize(text)
        ).strip()


class Whisper(WhisperModel, Aligner):
    kind: str = "whisper"
    track: int = Field(2, ge=2, le=2)
    words_from: None = None

    cosmetic: ClassVar = HubModel.cosmetic | Aligner.cosmetic

    def recognise(self, audio: np.ndarray) -> Transcription:
        words = whisper(self.decode(audio, "word"))
        return timed([(trimmed(word), start, end) for word, start, end in words], None)
