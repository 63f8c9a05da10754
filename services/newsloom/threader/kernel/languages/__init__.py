"""Joining and merging by meaning and by the sound of names, where not all is in English."""
