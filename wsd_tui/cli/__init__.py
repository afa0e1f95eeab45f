"""The command line. A command parses, calls the API and prints; what it needs, it imports when it runs."""

import io
import os
import sys

from wsd_tui.domain import WsdError


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads are slow to start, and our matrices are small
    from wsd_tui.cli.app import app
    from wsd_tui.cli.output import say

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for reports in a locale that lacks their letters
    try:
        try:
            app(prog_name="wsd-tui")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # `| head` has all it wants
        os._exit(0)
    except (WsdError, OSError, UnicodeEncodeError) as error:
        if isinstance(error, UnicodeEncodeError):
            error = WsdError(f"{error.object[:60]!a}: an argument or file name is not valid text; retype or rename it")
        if isinstance(error, OSError):
            place = f"{error.filename}: " if error.filename else ""
            error = WsdError(f"{place}{error.strerror or error}; check the place, its permissions and free space")
        say(f"wsd-tui: {error}")
        sys.stderr.flush()
        os._exit(1)  # a flush of stdout at exit would report a full disk again, as a traceback
