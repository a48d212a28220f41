"""LLSM2 chunks to arrays and back, through the C interface.

pyllsm2's classes drop the noise model and the residual PSD in silence, so they cannot save features.
Vectors whose length varies by frame are stored end to end, beside their lengths.
"""

from typing import Any

import numpy as np
from pyllsm2 import raw
from pyllsm2.raw import ffi, lib

from copysynth.audio import Features
from copysynth.core.errors import Failure

VECTORS = {"psdres": raw.LLSM_FRAME_PSDRES, "vtmagn": raw.LLSM_FRAME_VTMAGN, "vsphse": raw.LLSM_FRAME_VSPHSE}


def analyze(options: Any, audio: np.ndarray, rate: int, f0: np.ndarray, fft: int) -> Features:
    chunk = lib.llsm_analyze(options, _pointer(audio), len(audio), rate, _pointer(f0), len(f0), ffi.NULL)
    try:
        lib.llsm_chunk_tolayer1(chunk, fft)
        return {**_save([chunk.frames[index] for index in range(len(f0))]), "nspec": np.array(fft // 2 + 1)}
    finally:
        lib.llsm_delete_chunk(chunk)


def synthesize(options: Any, features: Features, rate: int, ratio: float) -> np.ndarray:
    chunk = _restore(options, features, rate)
    synthesis = lib.llsm_create_soptions(rate)
    synthesis.use_l1 = 1
    try:
        if ratio != 1:
            # Without the phase propagation around it, the shift leaves the pitch where it was.
            lib.llsm_chunk_phasepropagate(chunk, -1)
            lib.llsm_py_chunk_pitch_shift_layer1(chunk, ratio, True, True)
            lib.llsm_chunk_phasepropagate(chunk, 1)
        output = lib.llsm_synthesize(synthesis, chunk)
        if output == ffi.NULL:
            raise Failure("LLSM2 refused the features")
        audio = _view(output.y, output.ny).copy()
        lib.llsm_delete_output(output)
        return audio
    finally:
        lib.llsm_delete_soptions(synthesis)
        lib.llsm_delete_chunk(chunk)


def _save(frames: list[Any]) -> dict[str, np.ndarray]:
    noises = [_member(frame, raw.LLSM_FRAME_NM, "llsm_nmframe*") for frame in frames]
    envelopes = [noise.eenv[channel] for noise in noises for channel in range(noise.nchannel)]
    ragged = {
        "eenv_ampl": [_view(envelope.ampl, envelope.nhar) for envelope in envelopes],
        "eenv_phse": [_view(envelope.phse, envelope.nhar) for envelope in envelopes],
    }
    for name, slot in VECTORS.items():
        members = [_member(frame, slot) for frame in frames]
        ragged[name] = [_view(member, lib.llsm_fparray_length(member) if member else 0) for member in members]
    return {
        "f0": np.array([_member(frame, raw.LLSM_FRAME_F0)[0] for frame in frames], np.float32),
        "rd": np.array([_member(frame, raw.LLSM_FRAME_RD)[0] for frame in frames], np.float32),
        "psd": np.stack([_view(noise.psd, noise.npsd) for noise in noises]),
        "edc": np.stack([_view(noise.edc, noise.nchannel) for noise in noises]),
        **{name: np.concatenate(rows) for name, rows in ragged.items()},
        **{f"{name}_lengths": np.array([*map(len, rows)], np.int16) for name, rows in ragged.items()},
    }


def _restore(options: Any, features: Features, rate: int) -> Any:
    conf = lib.llsm_aoptions_toconf(options, rate / 2)
    _member(conf, raw.LLSM_CONF_NFRM, "int*")[0] = len(features["f0"])
    _attach(conf, raw.LLSM_CONF_NSPEC, lib.llsm_create_int(int(features["nspec"])), "int")
    chunk = lib.llsm_create_chunk(conf, 1)
    lib.llsm_delete_container(conf)
    rows = {
        name: iter(np.split(features[name], np.cumsum(features[f"{name}_lengths"])))
        for name in [*VECTORS, "eenv_ampl", "eenv_phse"]
    }
    for index, f0 in enumerate(features["f0"]):
        frame = chunk.frames[index]
        lib.llsm_container_remove(frame, raw.LLSM_FRAME_HM)  # or synthesis would use it instead of Layer 1
        _member(frame, raw.LLSM_FRAME_F0)[0] = f0
        _attach(frame, raw.LLSM_FRAME_RD, lib.llsm_create_fp(features["rd"][index]), "fp")
        for name, slot in VECTORS.items():
            if len(values := next(rows[name])):
                vector = lib.llsm_create_fparray(len(values))
                _write(vector, values)
                _attach(frame, slot, vector, "fparray")
        noise = _member(frame, raw.LLSM_FRAME_NM, "llsm_nmframe*")
        _write(noise.psd, features["psd"][index])
        _write(noise.edc, features["edc"][index])
        for channel in range(noise.nchannel):
            amplitudes = next(rows["eenv_ampl"])
            lib.llsm_delete_hmframe(noise.eenv[channel])  # a new one has room for no harmonics
            noise.eenv[channel] = lib.llsm_create_hmframe(len(amplitudes))
            _write(noise.eenv[channel].ampl, amplitudes)
            _write(noise.eenv[channel].phse, next(rows["eenv_phse"]))
    return chunk


def _member(container: Any, slot: int, ctype: str = "float*") -> Any:
    return ffi.cast(ctype, lib.llsm_container_get(container, slot))


def _attach(container: Any, slot: int, value: Any, kind: str) -> None:
    destructor = ffi.cast("llsm_fdestructor", ffi.addressof(lib, f"llsm_delete_{kind}"))
    copier = ffi.cast("llsm_fcopy", ffi.addressof(lib, f"llsm_copy_{kind}"))
    lib.llsm_container_attach_(container, slot, value, destructor, copier)


def _pointer(values: np.ndarray) -> Any:
    return ffi.from_buffer("float[]", values)


def _view(pointer: Any, length: int) -> np.ndarray:
    """C memory, valid only while its chunk lives."""
    return np.frombuffer(ffi.buffer(pointer, 4 * length), np.float32) if length else np.empty(0, np.float32)


def _write(pointer: Any, values: np.ndarray) -> None:
    _view(pointer, len(values))[:] = values
