"""Newsloom in the caller's own process: `newsloom.thread`, `newsloom.chains` and `Threader`."""
