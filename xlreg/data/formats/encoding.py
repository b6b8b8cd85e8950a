"""A text file's encoding, by one call of chardet, with options that suit a file of digits."""

import re

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LATIN_PAGES = ("cp1250", "cp1254", "cp1257", "mac-roman")
_PAGES = (*_LATIN_PAGES, *(f"cp{n}" for n in (874, 932, 936, 949, 950, 1251, 1253, 1255, 1256)))
# Other scripts fill whole words with bytes outside ASCII. Latin ones have an accent here and there.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}|(?:[\x81-\x9f][@-~]){2}")
# ASCII, and the byte that is £ in the West but a letter elsewhere, say nothing of the encoding.
_UNTELLING = bytes([*range(1, 128), 0xA3])
_TELLING_BYTES = 40


def encoding_of(data: bytes, names: str) -> str:
    """`names` are expected in the text. The answer is "" for bytes that are no text."""
    if not data:
        return "ascii"
    import chardet

    # Digits and repeats drown chardet's evidence, so it stops once it has met every letter.
    last = max(map(data.find, set(data.translate(None, _UNTELLING))), default=0)
    size = len(data[: last + _TELLING_BYTES].rstrip(_UNTELLING)) + 2
    is_latin = names.isascii() and not _OTHER_SCRIPT.search(data, 0, size)
    pages = _LATIN_PAGES if is_latin else [page for page in _PAGES if _spells(data, names, page)]
    encodings = [*_UNICODE, "ascii", "cp1252", *pages]
    found = chardet.detect(
        data, max_bytes=size, include_encodings=encodings, prefer_superset=True, compat_names=False
    )
    return found["encoding"] or ""


def _spells(data: bytes, names: str, page: str) -> bool:
    """Whether the data has the names' letters outside ASCII, in either case, in this code page."""
    letters = (c for c in set(names) if not c.isascii())
    cases = ([way.encode(page, "ignore") for way in (c.lower(), c.upper())] for c in letters)
    return all(any(code and code in data for code in codes) for codes in cases)
