"""Saved queries and followed threads, and the alerts that they raise."""
