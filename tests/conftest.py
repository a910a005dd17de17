import os
from pathlib import Path

import pytest

import treemrf_gui  # noqa: F401  It sets PySide6 up as the app has it, before pytest-qt imports that.

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data files that TREEMRF_TEST_DATA names."""
    folder = os.environ.get("TREEMRF_TEST_DATA")
    if not folder:
        pytest.skip("TREEMRF_TEST_DATA is not set")
    return Path(folder)


def pytest_configure(config):
    # The offscreen platform has no window manager, and says so whenever a window is shown or raised.
    config.addinivalue_line("qt_log_ignore", "This plugin does not support")
