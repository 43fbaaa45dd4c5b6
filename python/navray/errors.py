"""The exceptions. A bad track or photon raises none: it gets a status, and the others go on."""


class Error(Exception):
    """The base of navray's exceptions."""


class InputError(Error, ValueError):
    """A value or an array that cannot be used. The message says what would be accepted."""


class FileError(Error, OSError):
    """A file that cannot be read or written. The message has its name, the place and the cause."""


class DeviceError(Error, RuntimeError):
    """A device that is missing, out of memory or failing."""
