"""An IPython kernel, which may be a copy of a process that has already imported matplotlib."""

import os

import matplotlib
from ipykernel.kernelapp import IPKernelApp


def main() -> None:
    matplotlib.use(os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline"))
    IPKernelApp.launch_instance()


if __name__ == "__main__":
    main()
