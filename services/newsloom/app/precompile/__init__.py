"""Compiling loops before they are needed: for `newsloom compile`, and beside a first run."""
