"""Identification of a file's format from its first bytes. The extension is unreliable: many ".xls" exports are text."""

import re
from pathlib import Path

from cutline.ingest.readers.text import open_binary

TEXT, PARQUET, DUCKDB, WORKBOOK = "text", "a Parquet file", "a DuckDB file", "a workbook"
SQLITE = "a SQLite database"
_SIGNATURES = {
    PARQUET: rb"PAR1",
    DUCKDB: rb".{8}DUCK..\0\0",
    WORKBOOK: rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "a SAS table": rb".{12}\xc2\xea\x81\x60",
    "a SAS transport file": rb"HEADER RECORD\*{7}LIB",
    "an SPSS file": rb"\$FL[23]",
    "an SPSS portable file": rb".{40}ASCII SPSS PORT FILE",
    "a Stata file": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "a SAS CPORT file": rb"\*\*COMPRESSED\*\*",
    "a SAS catalog": rb".{12}\xc2\xea\x81\x63",
    SQLITE: rb"SQLite format 3\0",
    "an Access database": rb".{4}Standard (Jet|ACE) DB",
    "an R data file": rb"RD[AX][23]\n|X\n\0\0\0",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1\0|\xff\xff\xff\xff",
    "an ORC file": rb"ORC[\0-\x08\x0b\x0c\x0e-\x1f]|ORC\n[\0-\x1f]",
    "an Avro file": rb"Obj\x01",
    "an HDF5 file": rb"\x89HDF",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff",
    "a bzip2 archive": rb"BZh\d1AY",
    "an xz archive": rb"\xfd7zXZ",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a 7z archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "a tar archive": rb".{257}ustar[\0 ]",
    "a JSON file": rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*"|\[\s*\[)',
    "an HTML or XML file": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)",
}


def detect_format(path: Path) -> str:
    """Return the name of the format, looking inside a gzip file."""
    with open_binary(path) as file:
        head = file.read(512)
    name = next((name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), TEXT)
    return "a zip archive" if name == WORKBOOK and path.suffix.lower() == ".zip" else name
