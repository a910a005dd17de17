"""The desktop app. It shows what `treemrf` computes and holds no probability code."""

import os

import lazy_loader

# PySide6 would make each class at its first use, and crashes if a job and the window do that at once.
os.environ.setdefault("PYSIDE6_OPTION_LAZY", "0")

APP_NAME = "TreeMRF Explorer"

# The names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
