"""Getting the archive out, copying it, and threading it again."""
