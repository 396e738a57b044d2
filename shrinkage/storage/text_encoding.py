"""Character encoding detection for users' text files."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")


def detect_encoding(data: bytes) -> str | None:
    """Detect which of UTF-8, UTF-16, cp1252 and GB18030 `data` is encoded in.

    Parameters
    ----------
    data : bytes
        The file's entire content.

    Returns
    -------
    str or None
        A Python codec name, such as "ascii", "utf-8" or "utf-16-le". None for binary data.
    """
    if data.isascii() and b"\0" not in data:  # chardet takes 0.1 s to load, and then 3 ms per MB
        return "ascii"
    import chardet

    result = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS, compat_names=False)
    return result["encoding"]
