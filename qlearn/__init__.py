"""qgrid as a library: see docs/python.md. The algorithm itself is in learner.py."""

TYPE_CHECKING = False  # as in typing, but the launcher needs this file to import nothing
if TYPE_CHECKING:
    from qlearn.app.library import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The machinery is loaded on first use, so that the five core files stand alone."""
        from importlib import import_module
        from importlib.util import find_spec

        if name.isidentifier() and find_spec(f"qlearn.{name}"):
            return import_module(f"qlearn.{name}")
        library = import_module("qlearn.app.library")
        if name not in (*library.__all__, "__all__"):
            raise AttributeError(f"module 'qlearn' has no attribute {name!r}")
        return getattr(library, name)

    def __dir__() -> object:
        return __getattr__("__all__")
