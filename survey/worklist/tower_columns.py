"""Which column of a tower list is which, from its headings in many wordings and from its values."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from ...utils.errors import InputError, suggestion

FEATURE_ID = "feature id"

# These match headings in lower case, less accents, spaces, punctuation and what is in brackets.
_TOWER = (
    "towers?|twr|structures?|struct?|str|poles?|pylone?s?|mast(en)?|supports?|asset|torre|apoyo|apoio|poste"
    "|estruc?tura|sostegno|traliccio|slupa?|stozar|direk|опор[аы]?|[杆铁鐵鉄]?塔|[杆桩]|철탑"
)
_NUMBER = "no?|nr|num|number|nummer|numero|numer|номер|编号|編號|番号|[号號]|번호|code|codigo"
_NAME = "name|label|nom|nombre|nome|nazwa|bezeichnung|имя|название|наименование|名称|名"
_LINE = "line|ligne|linea|linha|linia|leitung|линия|линии|вл|лэп|线路|線路"
_JOINT = "(de|du|da|del|dela|of)?"
_TOWER_ID = rf"(id|{_NUMBER})?{_JOINT}({_TOWER})(id|ref|tag|{_NUMBER})?|ref"
_COUNT = (
    "o(bject)?id|(ogc)?fid|gid|globalid|[gu]uid|osmid|featureid|index|row|item|s[lr]?no?|serial|seq|noпп|пп|序号|lfdnr"
)
_STRINGS = (
    "(n|no|num|number|total)?(of)?(insulator)?strings(count|total|pertower)?|(insulator)?string(count|qty)"
    "|(绝缘子)?串数量?|(число|количество|колво)?гирлянды?|(anzahl)?(isolator)?ketten|(nombrede)?chaines|(numerode)?cadenas"
)
_NO_ID = (
    "height|alt|elev|^[hz]$|year|date|time|volt|kv|span|length|dist|angle|strings|type|note|comment|remark|desc|status"
    f"|высота|тип|год|高|型|{_STRINGS}"
)
_GENERATED_ID = re.compile(r"(node|way)/\d+|ID_\d+|\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?", re.IGNORECASE)
_AROUND = rf"(gps|gnss|wgs|84|dd|dms|deg|degrees|dec|decimal|point|coord|coordinates?|utm|m|坐标|{_TOWER})*"
_LATITUDE = "lat|latitude?|latitudine|breite|breitengrad|szerokosc|enlem|широта|[纬緯]度|[北南][纬緯]|위도"
_LONGITUDE = (
    "lon|lng|long|longt?itude?|longitudine|lange|langengrad|dlugosc|boylam|долгота|[经經経]度|[东東西][经經経]|경도"
)
_SIDE = "([nsew]|north|south|east|west)?"
_GEOGRAPHIC = tuple(f"{_AROUND}({words}){_AROUND}{_SIDE}" for words in (_LONGITUDE, _LATITUDE))
_PROJECTED = tuple(
    f"{_AROUND}({words}){_AROUND}"
    for words in ("x|e|east|easting|este|rechtswert|东", "y|n|north|northing|norte|hochwert|北")
)
_SOUTH_OR_WEST = re.compile(
    r"(^|[(\[_ ])(°|deg(rees)?)? ?([sw]|south|west|ю\.? ?ш\.?|з\.? ?д\.?)( ?\+| positive)?[)\]]?$|^(south|west)|[南西]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Columns:
    """Indices into a row."""

    id: int | None
    name: int | None
    line: int | None
    strings: int | None


def has_position_columns(headings: Sequence[str]) -> bool:
    return any(all(_matching(headings, words) for words in pair) for pair in (_GEOGRAPHIC, _PROJECTED))


def position_columns(headings: Sequence[str], is_projected: bool) -> list[int]:
    """x and y, which are longitude and latitude in degrees. A list may have both kinds."""
    pairs = (_PROJECTED, _GEOGRAPHIC) if is_projected else (_GEOGRAPHIC, _PROJECTED)
    pair = next((found for pair in pairs if all(found := [_matching(headings, words) for words in pair])), None)
    if not pair:
        raise InputError(f"no two columns give a position; its columns: {', '.join(headings)}")
    return [indices[0] for indices in pair]


def says_south_or_west(heading: str) -> bool:
    """As `Longitude (W)` does, and `Longitude (E or W)` and `Latitude (d m s)` don't."""
    return bool(_SOUTH_OR_WEST.search(heading)) and not re.search(
        r"(?i)\b([nem]|mm|north|east|for|neg\w*)\b|-", heading
    )


def names_towers(text: str) -> bool:
    return any(re.fullmatch(_TOWER, _plain(word)) for word in re.split(r"[\W_\d]+", text))


def choose_columns(headings: Sequence[str], rows: Sequence[Sequence[str]], id_heading: str = "") -> Columns:
    values = [[row[index] for row in rows] for index in range(len(headings))]

    def first(*patterns: str) -> int | None:
        return next((i for words in patterns for i in _matching(headings, words) if any(values[i])), None)

    name = first(f"({_TOWER})({_NAME})|({_NAME}){_JOINT}({_TOWER})", _NAME)
    line = first(
        f"({_NAME})?{_JOINT}({_LINE})(id|{_NAME}|{_NUMBER})?", f"(circuit|feeder)(id|{_NAME}|{_NUMBER})?", "folder"
    )
    strings = first(_STRINGS)
    if id_heading:
        folded = [heading.casefold() for heading in headings]
        if id_heading.strip().casefold() not in folded:
            raise InputError(f"--tower-id: there is no column '{id_heading}'; {suggestion(id_heading, headings)}")
        return Columns(folded.index(id_heading.strip().casefold()), name, line, strings)
    # Columns that agree are one choice.
    choices = list({tuple(values[index]): index for index in _id_choices(headings, values, name, line)[::-1]}.values())
    if len(choices) > 1:
        named = " and ".join(f"'{headings[index]}'" for index in sorted(choices))
        raise InputError(f"the columns {named} could each be the towers' ids; choose one with --tower-id COLUMN")
    return Columns(choices[0] if choices else None, name, line, strings)


def _id_choices(headings: Sequence[str], values: Sequence[list[str]], name: int | None, line: int | None) -> list[int]:
    """The columns with the best claim to be the id. One that only counts the rows comes last."""
    filled = [index for index, column in enumerate(values) if any(column)]
    internal = [
        index
        for index in filled
        if re.fullmatch(_COUNT, _plain(headings[index])) or all(map(_GENERATED_ID.fullmatch, values[index]))
    ]
    named = [index for index in _matching(headings, _TOWER_ID) if index in filled and index not in internal]
    bare = [index for index in _matching(headings, f"id|{_NUMBER}") if index in filled and index not in internal]
    counters = [index for index in bare if _counts_rows(values[index])]
    if claimed := named + [index for index in bare if index not in counters]:
        return claimed
    known = {
        *bare,
        *internal,
        name,
        line,
        *(i for words in _GEOGRAPHIC + _PROJECTED for i in _matching(headings, words)),
    }
    lines = values[line] if line is not None else [""] * len(values[0] if values else ())
    others = [
        index
        for index in filled
        if index not in known and not re.search(_NO_ID, _plain(headings[index])) and _could_be_ids(values[index], lines)
    ]
    if counters := [index for index in counters if _could_be_ids(values[index], lines)]:
        rivals = others + ([] if name is None or _plain(headings[counters[0]]) == "id" else [name])
        numbers = [_numbers_in(values[index]) for index in rivals]
        return counters + [
            i for i, own in zip(rivals, numbers, strict=True) if all(own) and own != _numbers_in(values[counters[0]])
        ]
    if name is not None and (_could_be_ids(values[name], lines) or not others):
        return [name]
    return others or internal[:1]


def _counts_rows(column: Sequence[str]) -> bool:
    """Or is 0 all through, as in the shapefiles that ArcGIS makes."""
    numbers = [int(cell) for cell in (each.rstrip(".") for each in column) if cell.isdecimal() and len(cell) < 10]
    is_run = len(numbers) == len(column) and numbers[0] in (0, 1) and numbers == sorted(set(numbers))
    return is_run or set(column) == {"0"}


def _could_be_ids(column: Sequence[str], lines: Sequence[str]) -> bool:
    """Mostly distinct on each line, since a structure may have a row for each circuit."""
    is_measure = all(re.fullmatch(r"-?\d+[.,]\d\d+|", cell) for cell in column)
    return not is_measure and 2 * len({pair for pair in zip(lines, column, strict=True) if pair[1]}) > len(column)


def _numbers_in(column: Sequence[str]) -> list[str]:
    return ["".join(re.findall(r"\d+", cell)[-1:]).lstrip("0") for cell in column]


def _matching(headings: Sequence[str], pattern: str) -> list[int]:
    return [index for index, heading in enumerate(headings) if re.fullmatch(pattern, _plain(heading))]


def _plain(heading: str) -> str:
    letters = unicodedata.normalize("NFKD", heading[:200].replace("#", "no")).casefold().replace("ł", "l")
    return unicodedata.normalize("NFC", re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", letters))
