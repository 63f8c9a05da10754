"""Keeping a long input in private temporary files, so that it costs little memory."""
