"""The devices that functions and arrays are placed on."""

import functools
from typing import Literal

from . import _library as c

Device = Literal["cpu", "cuda", "auto"]


# Functions share a device's threads. A cluster's worker unpickles one for each task.
@functools.lru_cache(maxsize=8)
def open_device(kind: str, threads: int) -> c.Device:
    settings, device = c.Settings(), c.Device()
    c.settings_create(settings)
    c.settings_set_number(settings, b"threads", threads)
    c.device_create(kind.encode(), settings, device)
    return device
