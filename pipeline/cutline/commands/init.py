"""`cutline init`: write a first cutline.yml from a file's columns."""

from contextlib import ExitStack
from pathlib import Path

from cutline.common.errors import CutlineError
from cutline.common.locations import redact_password
from cutline.common.output import OutputWriter
from cutline.common.paths import SETTINGS_FILE
from cutline.dataset.inputs import check_local, is_sql_file, open_location
from cutline.dataset.starter import generate_settings
from cutline.settings.project import Options, validate_settings
from cutline.settings.reading import ReadOptions


def write_settings(location: str, options: Options) -> None:
    if Path(SETTINGS_FILE).exists():
        raise CutlineError(f"{SETTINGS_FILE} already exists. Edit it, or move it first.")
    if is_sql_file(location):
        raise CutlineError(f"SQL needs `sources` in {SETTINGS_FILE}. Run `cutline init` on the source of the loans.")
    reading = validate_settings(ReadOptions, options)
    with ExitStack() as stack:
        source = check_local(open_location(location, Path(), reading, stack), "data")
        text = generate_settings(source, redact_password(location), reading)
    with OutputWriter() as outputs, outputs.open_file(Path(SETTINGS_FILE)) as path:
        path.write_text(text, encoding="utf-8")
