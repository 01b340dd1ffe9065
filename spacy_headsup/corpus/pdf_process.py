"""Running PDFium in a process of its own.

It sets no bounds on memory or time, and a file that exhausts them must cost only itself.
"""

import atexit
import faulthandler
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from .pdf_lines import read_pages

MAX_PAGES, MAX_MEMORY_BYTES = 5000, 2_000_000_000
# A file may take this long, and as long again for each megabyte.
MAX_SECONDS = 60

# A process takes longer to start than an essay to read, so it is kept, by its parent's id.
_idle: dict[int, Any] = {}


@atexit.register
def _stop() -> None:
    if process := _idle.pop(os.getpid(), None):
        process.kill()
        process.communicate()


def read_apart(data: bytes) -> dict[str, Any]:
    """Return what `read_pages` does."""
    process = _idle.pop(os.getpid(), None)
    if process is None or process.poll() is not None:
        # Python imports from its working folder, which must not be that of the user's files.
        command, folder = [sys.executable, "-m", __name__], Path(__file__).parents[2]
        process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd=folder)
    seconds = MAX_SECONDS * (1 + len(data) // 1_000_000)
    with suppress(BrokenPipeError):
        process.stdin.write(b"%d %d %d %d\n" % (len(data), MAX_PAGES, MAX_MEMORY_BYTES, seconds))
        process.stdin.write(data)
        process.stdin.flush()
    if (answer := process.stdout.readline()).endswith(b"\n"):
        _idle[os.getpid()] = process
        return json.loads(answer)
    process.communicate()
    problem = f"it unpacks to over {MAX_MEMORY_BYTES:,} bytes or takes over {seconds} seconds"
    return {"problem": f"{problem}, and may be damaged. Save it again, or split it."}


if __name__ == "__main__":
    for request in sys.stdin.buffer:
        size, most_pages, most_bytes, most_seconds = map(int, request.split())
        faulthandler.dump_traceback_later(most_seconds, exit=True)
        if sys.platform == "linux":  # Other systems do not enforce it.
            from resource import RLIMIT_CORE, RLIMIT_DATA, getrlimit, setrlimit

            setrlimit(RLIMIT_CORE, (0, 0))
            with suppress(ValueError):  # The system's limit may be lower already.
                setrlimit(RLIMIT_DATA, (most_bytes, getrlimit(RLIMIT_DATA)[1]))
        found = read_pages(sys.stdin.buffer.read(size), most_pages)
        print(json.dumps(found, allow_nan=False), flush=True)
        faulthandler.cancel_dump_traceback_later()
