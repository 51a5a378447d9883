"""The registry of conversion methods. Each is a module or a folder here that defines `METHOD`.

Help and the recipe read this file, so it must not import NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ivc_tools.errors import IvcError

if TYPE_CHECKING:
    from ivc_tools.conversion.method import Method

METHODS = {
    "refined": "sounds most like the target",
    "ivector": "is the paper's",
    "vtln": "is the paper's baseline",
}
"""Each method's name, and what the help says of it."""

DEFAULT_METHOD = "refined"


def find_method(name: str) -> "Method[Any, Any]":
    if name not in METHODS:
        raise IvcError(f"there is no method '{name}'; choose from {', '.join(METHODS)}")
    method: Method[Any, Any] = import_module(f"{__name__}.{name}").METHOD
    return method
