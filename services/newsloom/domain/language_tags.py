"""One code for each language, however a feed or a reader names it."""

_CODES = """
    ar/ara/arabic ca/catalan cs/czech da/dan/danish de/deu/ger/german el/ell/gre/greek
    en/eng/english es/spa/spanish et/estonian eu/basque fa/fas/per/persian fi/fin/finnish
    fr/fra/fre/french ga/irish he/iw/heb hi/hin/hindi hu/hun/hungarian hy/armenian
    id/in/ind/indonesian it/ita/italian ja/jpn/japanese ko/kor/korean lt/lithuanian ne/nepali
    nl/nld/dut/dutch no/nb/nn/nor/nob/nno/norwegian pl/pol/polish pt/por/portuguese
    ro/ron/rum/romanian ru/rus/russian sr/serbian sv/swe/swedish ta/tamil th/tha tr/tur/turkish
    uk/ukr yi/yiddish zh/zho/chi/chinese /und/mul/zxx/unknown
"""
_SAME_AS = {code: codes.split("/")[0] for codes in _CODES.split() for code in codes.split("/")}


def primary_language(tag: str) -> str:
    """`pt` for `pt-BR`; empty if the tag names no language."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _SAME_AS.get(code, code)
