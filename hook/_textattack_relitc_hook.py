"""Registers the plugin when, and only when, TextAttack is imported.

TextAttack has no entry point for plugins, so a .pth file imports this module as Python starts.
It must therefore stay cheap, and never raise. TEXTATTACK_RELITC_HOOK=0 switches it off.
"""

import sys

TYPE_CHECKING = False  # importing typing would cost every Python start
if TYPE_CHECKING:
    from typing import Any


def _warn(error: Exception) -> None:
    print(
        f"textattack-relitc: the plugin could not be loaded ({error!r}). TextAttack runs without "
        "it. Set TEXTATTACK_RELITC_HOOK=0 to stop trying.",
        file=sys.stderr,
    )


class _Loader:
    """TextAttack's own loader, with our preparation before it and our registration after."""

    def __init__(self, loader: object) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        import contextlib

        module.__loader__ = module.__spec__.loader = self._loader
        with contextlib.ExitStack() as stack:
            try:
                from textattack_relitc.host.startup import importing_textattack

                stack.enter_context(importing_textattack())
            except Exception as error:
                _warn(error)
                return module.__loader__.exec_module(module)
            module.__loader__.exec_module(module)
        try:
            from textattack_relitc.host.registration import register

            register()
        except Exception as error:
            _warn(error)


class _Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> "Any":
        if name != "textattack":
            return None
        import os

        if os.environ.get("TEXTATTACK_RELITC_HOOK", "").lower() in ("0", "false", "no", "off"):
            return None
        for finder in sys.meta_path:
            find = None if finder is self else getattr(finder, "find_spec", None)
            if find and (spec := find(name, path, target)) and spec.loader:
                spec.loader = _Loader(spec.loader)
                return spec
        return None


sys.meta_path.insert(0, _Finder())
