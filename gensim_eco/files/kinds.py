"""What a file is if it is not text, and what to do with it."""

from typing import NamedTuple

import filetype


class Kind(NamedTuple):
    """What a file is, and how to get text from it."""

    what: str
    cure: str


XLSX = Kind("an Excel workbook", "Save the column that you need as plain text")
PARQUET = Kind("a Parquet file", XLSX.cure)
_LOCK = Kind("the lock file of an open Word or Excel document", "Give the document itself")
_DOCUMENTS = {
    "pdf": Kind("a PDF", "Extract its text first, as with pdftotext"),
    "rtf": Kind("an RTF document", "Save it as plain text"),
}


def kind_of(head: bytes, name: str, is_binary: bool) -> Kind | None:
    """The kind of a file that starts so. Most signatures, such as BM, could start a text too."""
    extension = (head and filetype.guess_extension(head)) or ""
    if name.startswith("~$"):
        return _LOCK
    if extension in _DOCUMENTS or not is_binary:
        return _DOCUMENTS.get(extension)
    if extension == "xlsx" or (extension == "zip" and name.lower().endswith((".xlsx", ".xlsm"))):
        return XLSX
    if head.startswith(b"PAR1"):
        return PARQUET
    if filetype.is_document(head) or name.lower().endswith((".doc", ".xls")):
        cure = "Save it as plain text, or a spreadsheet as xlsx without a password"
        return Kind("a Word or other office document", cure)
    if filetype.is_image(head):
        return Kind(f"an image ({extension})", "Get any text in it with an OCR program")
    if extension in ("zip", "tar", "7z", "rar"):
        return Kind(f"an archive ({extension})", "Unpack it first")
    return Kind("binary data with NUL bytes", "Remove them, or give the text that it was made from")
