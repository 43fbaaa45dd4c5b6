"""Where work runs."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from . import _native
from .errors import DeviceError, warn
from .lazy import cached_property

Precision = Literal["f32", "f64"]

# Starting a GPU takes far longer than adding a stream, so one stream of each stays open.
_started: dict[str, _native.Device] = {}


def gpu_count() -> int:
    """How many NVIDIA GPUs the driver sees; 0 if there is no driver, or with a warning if it fails."""
    try:
        return _native.gpu_count()
    except DeviceError as error:
        warn([str(error)])
        return 0


@dataclass(frozen=True, kw_only=True, eq=False)
class OnDevice:
    """Something that holds its data on a device, with a stream and a pool of memory of its own.

    It pickles as its arguments, and `dataclasses.replace` makes another with some of them changed.
    """

    device: str = "auto"
    """`cpu`, `cuda`, `cuda:N`, or `auto` for the first GPU if there is one."""
    threads: int = 0
    """The threads for all its work on the host, also with a GPU; 0 means one a core."""

    @property
    def device_name(self) -> str:
        """The device that was chosen, with its hardware."""
        return self._device.name

    @cached_property
    def _device(self) -> _native.Device:
        device = _native.Device(self.device, self.threads)
        if device.is_gpu and device.name not in _started:
            _started[device.name] = _native.Device(self.device, 1)
        warn(device.warnings)
        return device

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
