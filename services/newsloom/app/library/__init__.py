"""Newsloom in the caller's own process: `newsloom.thread`, `newsloom.chains` and `Threader`."""

from newsloom.app.library.chain_search import chains
from newsloom.app.library.threader import Threader, thread

__all__ = ["Threader", "chains", "thread"]
