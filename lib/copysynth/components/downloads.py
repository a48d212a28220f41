"""Model files: found in the user's folder or cache, or downloaded, and checked by size and SHA-256."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from copysynth.core.errors import InputError, Unavailable
from copysynth.core.hashing import file_digest
from copysynth.core.locations import cache_folder
from copysynth.core.settings import Settings, UserPath

TIMEOUT_SECONDS = (4, 20)  # to connect, and between two reads
HUB_FILES = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors"]


class Checkpoint(Settings):
    """A local `path`, or a `url` with the `sha256` of what it serves."""

    path: UserPath | None = None
    url: str | None = None
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    bytes: int | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> "Checkpoint":
        if (self.path is None) == (self.url is None) or (self.url and not self.sha256):
            raise ValueError("give either `path`, or `url` with `sha256`")
        return self

    @property
    def name(self) -> str:
        return self.path.name if self.path else Path(urlsplit(self.url or "").path).name

    def fetch(self, models: Path | None) -> Path:
        cached = cache_folder() / "models" / f"{self.sha256}"[:16] / self.name
        places = [self.path] if self.path else [*([models / self.name] if models else []), cached]
        found = next((place for place in places if place.is_file()), None)
        if found:
            self.check(found, str(found))
            return found
        if self.path:
            raise Unavailable(f"the checkpoint {self.name} is absent; put it where the study file says")
        self._download(cached)
        return cached

    def check(self, path: Path, origin: str) -> None:
        size = path.stat().st_size
        if self.bytes not in (None, size):
            raise InputError(f"{origin} is not the pinned model: {size:,} bytes, expected {self.bytes:,}")
        if self.sha256 and (actual := file_digest(path)) != self.sha256:
            raise InputError(f"{origin} is not the pinned model: SHA-256 {actual}, expected {self.sha256}")

    def _download(self, target: Path) -> None:
        import pooch
        import requests

        address = urlsplit(str(self.url))
        public_url = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
        remedy = f"download {public_url} into a folder and run again with --models FOLDER (make: MODELS=)"
        if offline():
            raise Unavailable(f"{self.name} is absent and COPYSYNTH_OFFLINE is set; {remedy}")
        downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)

        def download_checked(url: str, partial: str, *_: object) -> None:
            downloader(url, partial, None)
            self.check(Path(partial), public_url)

        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(self.url, None, target.name, target.parent, downloader=download_checked)
        except requests.RequestException as error:
            raise Unavailable(f"{self.name} could not be downloaded ({why(error)}); {remedy}") from None


def offline() -> bool:
    return os.environ.get("COPYSYNTH_OFFLINE", "0") not in ("", "0")


def why(error: BaseException) -> str:
    """A network error in words that are the same on every try."""
    response = getattr(error, "response", None)
    return "no connection" if response is None else f"HTTP {response.status_code}"


def hub_files(model: str, models: Path | None) -> dict[str, Path]:
    """The files of a Hugging Face model: a folder, or a name in `models`, the hub's cache or the hub."""
    folders = [Path(model)] if Path(model).is_absolute() else [models / Path(model).name] if models else []
    files = next(filter(None, map(_complete_model, folders)), None)
    if not files and Path(model).is_absolute():
        raise Unavailable(f"the folder {Path(model).name} lacks config.json or safetensors weights")
    return files or _hub_snapshot(model)


def _complete_model(folder: Path) -> dict[str, Path]:
    files = {path.name: path for pattern in HUB_FILES for path in sorted(folder.glob(pattern))}
    return files if "config.json" in files and any(name.endswith(".safetensors") for name in files) else {}


def _hub_snapshot(model: str) -> dict[str, Path]:
    import huggingface_hub
    import requests

    if not re.fullmatch(r"[\w.-]+/[\w.-]+", model):
        raise InputError(f"model '{model}' is neither a folder nor a Hugging Face name like owner/model")
    config = huggingface_hub.try_to_load_from_cache(model, "config.json")
    # Only a download that ran to its end counts: a model without its tokenizer files still loads.
    finished = cache_folder() / "hub" / model
    if finished.exists() and isinstance(config, str) and (files := _complete_model(Path(config).parent)):
        return files
    remedy = f"put its files in FOLDER/{Path(model).name} and run again with --models FOLDER"
    if offline():
        raise Unavailable(f"{model} is absent and COPYSYNTH_OFFLINE is set; {remedy}")
    try:
        # The hub's client retries for minutes; an offline machine should know in seconds.
        requests.head(huggingface_hub.hf_hub_url(model, "config.json"), timeout=TIMEOUT_SECONDS)
        files = _complete_model(Path(str(huggingface_hub.snapshot_download(model, allow_patterns=HUB_FILES))))
    except (OSError, huggingface_hub.errors.HfHubHTTPError) as error:
        raise Unavailable(f"{model} could not be downloaded ({why(error)}); {remedy}") from None
    if not files:
        raise Unavailable(f"{model} has no safetensors weights; {remedy}")
    finished.parent.mkdir(parents=True, exist_ok=True)
    finished.touch()
    return files
