"""The `isomix` command."""

import signal
import sys

from . import _core


def main() -> int:
    """Run the command line, and return its exit status."""
    # Python's own handler would only be heard once the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.command(["isomix", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
