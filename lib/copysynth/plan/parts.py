"""Identifying a component: its settings, revision, library versions and files. No user code runs."""

from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from copysynth.components.base import Component
from copysynth.core.errors import InputError, Unavailable
from copysynth.core.hashing import file_digest, identify
from copysynth.core.privacy import scrub
from copysynth.plan.model import Declared, FrozenFile, Part


class Frozen(NamedTuple):
    """A component with what a worker checks before using it."""

    component: Component
    part: Part
    paths: dict[str, Path]

    def differences(self) -> list[str]:
        """How this machine differs from the one that froze the study."""
        try:
            here = self.component.versions()
        except metadata.PackageNotFoundError as error:
            return [f"{error.name} is not installed"]
        versions = [
            f"{name} is {here.get(name)}, not {v}"
            for name, v in self.part.libraries.items()
            if here.get(name) != v
        ]
        return versions + [
            f"{path.name} is absent or has another SHA-256 than when the study was frozen"
            for label, path in self.paths.items()
            if not self.component.may_change(path)
            and (not path.is_file() or file_digest(path) != self.part.files[label].sha256)
        ]


def require_libraries(components: dict[str, Component]) -> None:
    lacking = {}
    for name, component in components.items():
        try:
            component.versions()
        except metadata.PackageNotFoundError as error:
            remedy = (
                f"install copysynth with the extra [{component.extra}]" if component.extra else "install it"
            )
            lacking[name] = f"{name} needs the package {error.name}: {remedy}"
    if lacking:
        raise InputError("\n".join(lacking.values()))


def freeze_component(component: Component, models: Path | None) -> Frozen:
    files = {label: FrozenFile(sha256=digest) for label, digest in component.pinned().items()}
    unavailable = None
    try:
        paths = component.gather(models)
    except Unavailable as error:
        paths, unavailable = {}, str(error)
    for label, path in paths.items():
        # A pinned file was just checked.
        digest = files[label].sha256 if label in files else file_digest(path)
        files[label] = FrozenFile(sha256=digest, bytes=path.stat().st_size)
    settings = component.model_dump(mode="json", warnings=False)
    libraries = component.versions()
    digests = {label: file.sha256 for label, file in files.items()}
    identity = identify(component.shaping_settings(), component.revision, libraries, digests)
    part = Part(
        kind=component.kind,
        identity=identity,
        revision=component.revision,
        settings=public(settings),
        libraries=libraries,
        files=files,
        declared=Declared(**component.declared()),
        credit=component.credit,
        unavailable=unavailable,
    )
    return Frozen(component, part, paths)


def public(value: Any) -> Any:
    """Settings without this machine's paths, or the passwords and tokens that an address can hold."""
    if isinstance(value, dict):
        return {name: public(item) for name, item in value.items()}
    if isinstance(value, list):
        return [public(item) for item in value]
    if isinstance(value, str):
        return Path(value).name if value.startswith("/") else scrub(value)
    return value
