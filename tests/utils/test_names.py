import unicodedata

from yolov5_ke.utils.names import clean_name, distinct_names, ids_by_name


def test_accents_match_however_they_are_encoded():
    composed, apart = (unicodedata.normalize(form, "Défaut") for form in ("NFC", "NFD"))
    assert clean_name(apart) == composed
    assert ids_by_name([apart.upper()], ["insulator", composed]).tolist() == [1]
    assert distinct_names([composed, apart]) == [composed]
