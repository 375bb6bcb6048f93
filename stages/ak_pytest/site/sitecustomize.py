"""The way in: `ak` puts this folder on PYTHONPATH, whatever command starts pytest.

A command that drops PYTHONPATH never gets here and runs every test, which is safe.
"""

import os
import sys


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    if sys.version_info[:2] >= (3, 10) and "_ak_pytest" not in sys.modules:
        # A private name and an explicit path expose none of ak's other packages to the project.
        package = type(sys)("_ak_pytest")
        package.__path__ = [os.path.dirname(here)]
        sys.modules["_ak_pytest"] = package
        __import__("_ak_pytest.startup", fromlist=["begin"]).begin(here)
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ModuleNotFoundError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


_start()
