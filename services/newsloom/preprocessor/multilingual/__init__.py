"""What lets an article be compared with one in another language."""
