"""Top stories: the threads that matter in a period, each once, under its best headline."""
