"""Files from the Hugging Face hub, by its own client, which knows its cache, mirrors and retries."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from copysynth.components.downloads import TIMEOUT_SECONDS, offline, why
from copysynth.core.errors import DISK_FULL, InputError, Unavailable
from copysynth.core.files import write_atomically
from copysynth.core.locations import cache_folder

FILES = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors"]
CONVERT = (
    "load it with Transformers, call save_pretrained on it and its processor, and name that folder as `model`"
)


def one_file(repository: str, revision: str, name: str) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    with _reaching(repository, name, revision):
        return Path(hub.hf_hub_download(repository, name, revision=revision))


def hub_files(model: str, models: Path | None) -> dict[str, Path]:
    """The files of a Transformers model: a folder, or a name in `models`, the hub's cache or the hub."""
    folders = [Path(model)] if Path(model).is_absolute() else [models / Path(model).name] if models else []
    files = next(filter(None, map(_whole_model, folders)), None)
    if not files and Path(model).is_absolute():
        lacking = f"the folder {Path(model).name} lacks config.json, safetensors weights or its tokenizer"
        raise Unavailable(lacking + f"; for .bin weights, {CONVERT}" * any(Path(model).glob("*.bin")))
    return files or _snapshot(model)


def _snapshot(model: str) -> dict[str, Path]:
    import huggingface_hub as hub

    if not re.fullmatch(r"[\w.-]+/[\w.-]+", model):
        raise InputError(f"model '{model}' is neither a folder nor a Hugging Face name like owner/model")
    config = hub.try_to_load_from_cache(model, "config.json")
    cached = _whole_model(Path(config).parent) if isinstance(config, str) else {}
    finished = cache_folder() / "hub" / model
    if cached and finished.exists():
        return cached
    try:
        with _reaching(model, "config.json"):
            files = _whole_model(Path(str(hub.snapshot_download(model, allow_patterns=FILES))))
    except Unavailable as error:
        if cached:  # by another tool, which fetched only the files that it needed
            return cached
        remedy = f"put its files in FOLDER/{Path(model).name} and run again with --models FOLDER"
        raise Unavailable(f"{model} {error}; {remedy}") from None
    if not files:
        raise Unavailable(f"{model} has no safetensors weights or no tokenizer; {CONVERT}")
    write_atomically(finished, b"")
    return files


def _whole_model(folder: Path) -> dict[str, Path]:
    """A model that spells needs its tokenizer, since Transformers would load it without and say nothing."""
    files = {path.name: path for pattern in FILES for path in sorted(folder.glob(pattern))}
    if "config.json" not in files or not any(name.endswith(".safetensors") for name in files):
        return {}
    spells = b'"vocab_size"' in files["config.json"].read_bytes()
    return files if not spells or {"vocab.json", "tokenizer.json"} & files.keys() else {}


@contextmanager
def _reaching(repository: str, name: str, revision: str | None = None) -> Iterator[None]:
    import huggingface_hub as hub
    from huggingface_hub.utils import httpx

    if offline() or hub.is_offline_mode():
        raise Unavailable(f"is absent and {'COPYSYNTH_OFFLINE' if offline() else 'HF_HUB_OFFLINE'} is set")
    try:
        # A download retries for minutes; a machine without a network should know in seconds.
        hub.get_session().head(
            hub.hf_hub_url(repository, name, revision=revision), timeout=TIMEOUT_SECONDS[0]
        )
        yield
    except (OSError, httpx.HTTPError) as error:
        if getattr(error, "errno", None) in DISK_FULL:
            raise
        raise Unavailable(
            "could not be downloaded "
            f"({why(error if hasattr(error, 'response') else error.__cause__ or error)})"
        ) from None
