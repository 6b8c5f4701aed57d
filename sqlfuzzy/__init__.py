"""Fuzzy association rules, mined inside your database."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlfuzzy.api import *  # noqa: F403
else:
    # The API is imported on first use, so that the command line can tune the interpreter before it loads.
    def __getattr__(name):
        if name == "__all__" or name in __dir__():
            return getattr(import_module("sqlfuzzy.api"), name)
        raise AttributeError(f"module 'sqlfuzzy' has no attribute {name!r}")

    def __dir__():
        return import_module("sqlfuzzy.api").__all__
