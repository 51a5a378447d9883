"""Importing packages that ask, as they load, for something that they do not need."""

import importlib
import sys
import threading
from importlib import metadata
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

# pyworld and webrtcvad read their own versions through pkg_resources, which setuptools has dropped.
_PKG_RESOURCES = "pkg_resources", {"get_distribution": metadata.distribution}
# Distill-MOS reads files with torchaudio, which loads only beside the very torch it was built for.
_TORCHAUDIO: tuple[str, dict[str, Any]] = "torchaudio", {}
_STAND_INS = {"pyworld": _PKG_RESOURCES, "resemblyzer": _PKG_RESOURCES, "distillmos": _TORCHAUDIO}

LOADING = threading.RLock()
"""Held by a thread that loads a package or a model, which changes the state of the process."""


def import_with_stand_in(package: str) -> Any:
    name, contents = _STAND_INS[package]
    with LOADING:
        if package in sys.modules or name in sys.modules:
            return importlib.import_module(package)
        sys.modules[name] = module_from_spec(ModuleSpec(name, None))
        vars(sys.modules[name]).update(contents)
        try:
            return importlib.import_module(package)
        finally:
            del sys.modules[name]
