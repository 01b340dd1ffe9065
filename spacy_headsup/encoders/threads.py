"""How many threads an encoder may use. Where torch has not been imported, no encoder runs."""

import sys


def thread_count() -> int:
    return torch.get_num_threads() if (torch := sys.modules.get("torch")) else 1


def set_thread_count(count: int) -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(count)
