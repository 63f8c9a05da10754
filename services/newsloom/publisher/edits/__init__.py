"""Editors' commands: making them from the archive, and their history."""
