"""The query language: its tree, its parser, and how it reads an article. All of it is pure."""
