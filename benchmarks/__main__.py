"""`make bench [ONLY="utmosv2 bands"]`: each line is a ratio of things measured side by side in this run."""

import os
import sys
import tempfile
from pathlib import Path

from copysynth.runs.processes import ONE_THREAD


def main() -> None:
    from benchmarks import aligning, gpu, kernels, models, scaling, scoring, study

    benchmarks = {
        "score": scoring.quick,
        "score-long": scoring.long_files,
        "score-many": scoring.many_files,
        "small-report": scoring.small_report,
        "papers": scoring.papers,
        "utmosv2": models.utmosv2,
        "recording": models.recording,
        "gpu": gpu.devices,
        "bands": kernels.bands,
        "alignment": kernels.alignment,
        "align-short": aligning.short_files,
        "align-long": aligning.long_file,
        "study": study.sample_study,
        "recordings": scaling.recordings,
        "length": scaling.clip_length,
        "tables": scaling.tables,
    }
    if unknown := set(sys.argv[1:]) - benchmarks.keys():
        sys.exit(f"there is no benchmark {unknown.pop()}; there are: {' '.join(benchmarks)}")
    for name in sys.argv[1:] or benchmarks:
        with tempfile.TemporaryDirectory() as folder:
            for line in benchmarks[name](Path(folder)):
                print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    if not ONE_THREAD.items() <= os.environ.items():  # NumPy reads these once, and has already loaded
        os.execve(sys.executable, sys.orig_argv, os.environ | ONE_THREAD)
    os.environ["COPYSYNTH_OFFLINE"] = "1"
    main()
