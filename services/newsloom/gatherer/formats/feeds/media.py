"""The images that an RSS item or an Atom entry names."""

from collections.abc import Iterator

from newsloom.gatherer.formats.common.credits import is_image
from newsloom.gatherer.formats.common.xml import Element, named_children, value

Children = dict[str, list[Element]]


def images(item: Children) -> Iterator[str]:
    """Whole pictures, the widest first, and then thumbnails."""
    groups = list(map(named_children, item.get("media:group", ())))
    # Inside a group, Media RSS is the parent's own namespace, and so has no prefix.
    contents = [*item.get("media:content", ()), *_all(groups, "content")]
    for each in (*sorted(contents, key=_width, reverse=True), *item.get("enclosure", ())):
        link = each.get("url", "")
        if is_image(link, each.get("medium") or each.get("type", "")):
            yield link
    for each in (*item.get("media:thumbnail", ()), *_all(groups, "thumbnail")):
        yield each.get("url", "")
    for each in contents:
        yield value(each, "thumbnail@url")


def _all(groups: list[Children], name: str) -> list[Element]:
    return [element for group in groups for element in group.get(name, ())]


def _width(content: Element) -> int:
    width = content.get("width", "")[:9]
    return int(width) if width.isdecimal() else 0
