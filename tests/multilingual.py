"""A small wire in several languages. Its stories are invented, and its text is model-written."""

from datetime import UTC, datetime, timedelta

# The id begins with the story. `quake-en2` and its translations tell a later development.
_LINES = """
quake-en  | Magnitude 7.1 earthquake strikes Valparaiso in Chile, killing at least 43 people
vote-fr   | Le conservateur Henrik Lindqvist remporte les élections législatives en Suède
quake-fr  | Un séisme de magnitude 7,1 frappe Valparaiso au Chili et fait au moins 43 morts
crash-ru  | Пассажирский самолёт разбился при посадке в Катманду, в Непале погибли 68 человек
quake-de  | Erdbeben der Stärke 7,1 erschüttert Valparaiso in Chile, mindestens 43 Tote
vote-en   | Conservative Henrik Lindqvist wins the parliamentary election in Sweden
quake-ru  | Землетрясение магнитудой 7,1 произошло в Вальпараисо в Чили, погибли 43 человека
oil-en    | Oil prices fall as OPEC agrees to raise crude output from next month
crash-en  | Passenger plane crashes on landing in Kathmandu, Nepal, killing 68 people
quake-ar  | زلزال بقوة 7.1 درجة يضرب فالبارايسو في تشيلي ويقتل 43 شخصا
vote-ru   | Консерватор Хенрик Линдквист победил на парламентских выборах в Швеции
quake-zh  | 智利瓦尔帕莱索发生7.1级地震，造成至少43人死亡
art-es    | Un cuadro robado de Velázquez aparece en un sótano de Sevilla
crash-es  | Un avión de pasajeros se estrella al aterrizar en Katmandú, Nepal, y mueren 68 personas
quake-en2 | Chile earthquake death toll rises to 112 as rescuers search rubble in Valparaiso
quake-fr2 | Séisme au Chili : le bilan monte à 112 morts, les secours fouillent Valparaiso
"""
_START = datetime(2026, 3, 2, 8, tzinfo=UTC)
TITLES = dict(tuple(map(str.strip, line.split("|"))) for line in _LINES.strip().splitlines())
ROWS = [
    {
        "id": name,
        "title": title,
        "language": name.partition("-")[2][:2],
        "source": f"Agency {name.partition('-')[2][:2]}",
        "published": (_START + timedelta(minutes=20 * number)).isoformat(),
    }
    for number, (name, title) in enumerate(TITLES.items())
]


def stories(thread_of):
    """The ids that lie together, from each id's thread."""
    groups = {}
    for name, thread in thread_of.items():
        groups.setdefault(thread, set()).add(name)
    return sorted(map(sorted, groups.values()))


STORIES = stories({name: name.partition("-")[0] for name in TITLES})
