"""The physical diagnostics: band power, long-term spectra and spectral distances."""

from copysynth.results.selecting import commonest_reason
from copysynth.site import figures
from copysynth.site.markup import Html, grid, join, note, number
from copysynth.site.page import Page
from copysynth.study import ORIGINAL

DISTANCES = {
    "log_magnitude_db": ("Log-magnitude error", "dB", 2),
    "convergence": ("Spectral convergence", "ratio", 3),
}


def band_power(page: Page) -> Html:
    panels, rows = [], []
    for (low, high), band in page.vocoder.bands.groupby(["low_khz", "high_khz"], sort=False):
        drawn = []
        for system, own in band.groupby("system", sort=False):
            values = own["delta_db"].dropna()
            figures_db = {
                "Mean": values.mean(),
                "Median": values.median(),
                "Minimum": values.min(),
                "Maximum": values.max(),
            }
            rows.append(
                {
                    "Band, kHz": f"{low:g}–{high:g}",
                    "System": page.system(system),
                    "Valid": f"{len(values):,} of {len(own):,}",
                }
                | {name: number(value, 2, signed=True) for name, value in figures_db.items()}
                | {"Why missing": commonest_reason(own)}
            )
            label = f"{system} ({len(values):,} of {len(own):,})"
            drawn.append(
                figures.Row(
                    label,
                    page.colour(system),
                    values.mean(),
                    number(values.mean(), 2, signed=True),
                    recordings=values.to_numpy(),
                )
            )
        if band["delta_db"].notna().any():
            panels.append(
                page.strips(
                    drawn,
                    f"{low:g}–{high:g} kHz",
                    "Loss to the left, excess to the right; not ranked",
                    "output over original, dB",
                    zero=True,
                )
            )
    table = page.table(
        "Band power",
        rows,
        "dB of the output over the original · neither direction is best",
        page.vocoder.bands,
    )
    return join(note("Diamonds are means, and dots are recordings."), grid(panels), table)


def long_term_spectra(page: Page) -> Html:
    spectra = list(page.vocoder.long_term_spectra.groupby("system", sort=False))
    if not spectra:
        return note("No output was measured.")
    fullest = max((own for _, own in spectra), key=lambda own: own["recordings"].iloc[0])
    count = fullest["recordings"].iloc[0]
    levels = [figures.Line(ORIGINAL, page.colour(ORIGINAL), fullest["khz"], fullest["original_db"])]
    differences = []
    for system, own in spectra:
        label = system + (
            f" ({own['recordings'].iloc[0]} recordings)" if own["recordings"].iloc[0] < count else ""
        )
        levels.append(figures.Line(label, page.colour(system), own["khz"], own["output_db"]))
        differences.append(
            figures.Line(label, page.colour(system), own["khz"], own["output_db"] - own["original_db"])
        )
    resampled = sum(recording.source_rate < page.plan.rate for recording in page.plan.recordings)
    return join(
        grid(
            [
                page.lines(levels, "Long-term spectrum", f"Mean dB over {count:,} recordings", "kHz", "dB"),
                page.lines(
                    differences,
                    "Difference from the original",
                    "Each system against the same recordings",
                    "kHz",
                    "dB",
                ),
            ]
        ),
        note(
            f"{resampled:,} of these recordings came at a lower rate; above their own Nyquist "
            "frequency they add only a floor."
        )
        if resampled
        else None,
    )


def distances(page: Page) -> Html:
    spectra, panels, rows = page.vocoder.spectra, [], []
    windows = list(dict.fromkeys(spectra["window_ms"]))
    for system, own in spectra.groupby("system", sort=False):
        first = own[own["window_ms"] == windows[0]]
        row = {"System": page.system(system), "Valid": f"{first['convergence'].count():,} of {len(first):,}"}
        for column, (name, unit, digits) in DISTANCES.items():
            means = own.groupby("window_ms")[column].mean()
            row |= {
                f"{name}, {window:g} ms" + (", dB" if unit == "dB" else ""): number(mean, digits)
                for window, mean in means.items()
            }
        rows.append(row | {"Why missing": commonest_reason(first)})
    facts = f"lower is best · takes in all of 0–{page.plan.rate / 2000:g} kHz"
    for column, (name, unit, _) in DISTANCES.items():
        by_system = (
            (system, own.groupby("window_ms")[column].mean())
            for system, own in spectra.dropna(subset=column).groupby("system", sort=False)
        )
        drawn = [figures.Line(system, page.colour(system), means.index, means) for system, means in by_system]
        panels += [page.lines(drawn, name, facts, "window, ms", unit, windows)] if drawn else []
    return join(grid(panels), page.table("Spectral distances", rows, f"Means · {facts}", spectra))
