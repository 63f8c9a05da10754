"""Deciding what an editor's command changes, from the window and from what the archive knew."""
