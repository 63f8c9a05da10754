"""Turning a document's bytes into UTF-8, once, so that no reader deals with encodings."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

import webencodings

from newsloom.gatherer.formats.common.options import ReadOptions
from newsloom.gatherer.formats.common.streams import CHUNK, Stream

_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding\s*=\s*["']([\w.:-]{1,40})""")
_NOT_LEGACY = ("utf-", "replacement", "x-user")
# With its rarer code pages left in, chardet often misreads a few short headlines.
_USUAL = (
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp874 koi8-r gb18030 big5 cp932 euc-jp cp949"
).split()
# Long stretches of ASCII would drown out the few words that tell.
_LONG_ASCII = re.compile(rb"([\0-\x7f]{20})[\0-\x7f]+([\0-\x7f]{20})")


def as_utf8(stream: Stream, options: ReadOptions) -> Stream:
    """A byte order mark decides first. An invalid byte becomes U+FFFD."""
    return Stream.of(_transcoded(stream, options))


def encoding_of(sample: bytes, *labels: str, chosen: str | None = None) -> str:
    """`chosen` is the user's. `labels` are what the sender declares, the most trusted first."""
    named = [found.codec_info.name for found in map(webencodings.lookup, labels) if found]
    # Servers send Latin-1 when nobody has told them anything, so any other label comes first.
    legacy = sorted((it for it in named if not it.startswith(_NOT_LEGACY)), key="cp1252".__eq__)
    declared = chosen or next(iter(legacy), None)
    # Every detector rules UTF-8 out at one bad byte, and so garbles all the rest.
    text = codecs.utf_8_decode(sample, "replace")[0]
    invalid = text.count("\ufffd") - sample.count("\ufffd".encode())
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    if valid >= max(1, invalid * (4 if declared else 1)):
        return "utf-8"
    if declared:
        return declared
    import chardet

    telling = _LONG_ASCII.sub(rb"\1 \2", sample)
    return chardet.detect(telling, include_encodings=_USUAL)["encoding"] or "cp1252"


def _transcoded(stream: Stream, options: ReadOptions) -> Iterator[bytes]:
    """ASCII is the same in all that may be detected, so the choice waits for another byte."""
    found, chunks = _XML_DECLARATION.match(stream.head), _chunks(stream)
    for chunk in chunks:
        if chunk.isascii() and not options.encoding:
            yield chunk
            continue
        rest = Stream.of(chain([chunk], chunks), 3 * CHUNK)
        labels = options.charset, found[1].decode() if found else ""
        name = encoding_of(rest.head, *labels, chosen=options.encoding)
        encoding = webencodings.Encoding(name, codecs.lookup(name))
        texts, _ = webencodings.iter_decode(_chunks(rest), encoding)
        yield from (text.encode(errors="replace") for text in texts)


def _chunks(stream: Stream) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK), b"")
