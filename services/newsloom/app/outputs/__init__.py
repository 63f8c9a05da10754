"""The formats of `newsloom thread`. Each module has `render(result, spread) -> Iterator[bytes]`."""
