"""An IPython kernel that ends with the command that started it, however that ends."""

import os
import runpy
import sys
import threading
import time


def watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.05)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=watch, args=[int(sys.argv.pop(1))], daemon=True).start()
    runpy.run_module("ipykernel_launcher", run_name="__main__")
