"""Folding TIMIT, Buckeye, ARPAbet and IPA labels to the 39 phones of Lee and Hon (1989)."""

import re

from copysynth.alignment.intervals import Interval

MANNERS = {
    "silence": "sil",
    "stop": "b d g p t k dx",
    "sibilant": "s sh z ch jh",
    "fricative": "f th v dh hh",
    "nasal": "m n ng",
    "approximant": "l w y",
    "rhotic": "r er",
    "vowel": "aa ae ah aw ay eh ey ih iy ow oy uh uw",
}
MANNER_OF = {phone: manner for manner, phones in MANNERS.items() for phone in phones.split()}
DROPPED, UNKNOWN = "dropped", "unknown"


def _table(**spellings: str) -> dict[str, str]:
    return {label: phone for phone, labels in spellings.items() for label in labels.split()}


COMMON = {phone: phone for phone in MANNER_OF} | _table(
    aa="ao", ah="ax", er="axr", ih="ix", uw="ux", l="el", m="em", n="en nx", ng="eng", sh="zh", sil="h# pau"
)
TIMIT = COMMON | _table(ah="ax-h", hh="hv", sil="epi bcl dcl gcl pcl tcl kcl", dropped="q")
ARPABET = COMMON | {"": "sil"} | _table(sil="sp spn [sil] [noise]", dropped="[unk] [pad]")
BUCKEYE = ARPABET | _table(
    sil="!sil noise vocnoise laugh [vocalized-noise] [laughter]",
    dropped="tq unknown iver excluded <exclude-name>",
)
IPA = (
    {phone: phone for phone in "pbtdkgfvszmnlrw"}
    | {"": "sil"}
    | _table(iy="i iː iə", ih="ɪ ᵻ ɨ", ey="e eɪ", eh="ɛ eə", ae="æ", ah="ə ʌ ɐ", aa="ɑ ɑː ɒ ɔ ɔː")
    | _table(ow="o oː oʊ əʊ", uh="ʊ", uw="u uː ʉ", ay="aɪ aɪə", aw="aʊ", oy="ɔɪ", er="ɝ ɚ ɜ ɜː ɹ̩ aɪɚ")
    | _table(g="ɡ", ch="tʃ tʃɹ", jh="dʒ", th="θ", dh="ð", sh="ʃ ʒ", hh="h", ng="ŋ ŋ̍", l="ɫ əl l̩")
    | _table(n="n̩", m="m̩", r="ɹ", y="j", dx="ɾ", sil="sil sp spn [sil]", dropped="ʔ ˈ ˌ -")
)
CLOSURE_BURSTS = {"bcl": "b", "dcl": "d jh", "gcl": "g", "pcl": "p", "tcl": "t ch", "kcl": "k"}


def fold(label: str, alphabet: str) -> str:
    """One of the 39, or DROPPED (which leaves a gap in time), or UNKNOWN (which matches nothing)."""
    label = label.strip().lower()
    if alphabet == "timit":
        return TIMIT.get(label, UNKNOWN)
    if alphabet == "arpabet":
        return ARPABET.get(re.sub("[012]$", "", label), UNKNOWN)
    if alphabet == "buckeye":
        vowel = BUCKEYE.get(label.removesuffix("+1").removesuffix("n"), UNKNOWN)
        return BUCKEYE.get(label, vowel if vowel == "er" or MANNER_OF.get(vowel) == "vowel" else UNKNOWN)
    if label.endswith("ɹ") and MANNER_OF.get(IPA.get(label[:-1], UNKNOWN)) == "vowel":
        return "er"
    return IPA.get(label, UNKNOWN)


def join_closures(phones: list[Interval]) -> list[Interval]:
    """TIMIT's closure and the burst after it as one stop, in place of a silence and a stop."""
    joined: list[Interval] = []
    for label, start, end in phones:
        if joined and label.lower() in CLOSURE_BURSTS.get(joined[-1][0].lower(), "").split():
            start = joined.pop()[1]
        joined.append((label, start, end))
    return joined
