"""The text that locates an input: a path or a URL, which may contain a password and references to the environment."""

import os
import re
from urllib.parse import quote

from cutline.common.errors import CutlineError

DATA_FRAME = "(a DataFrame)"  # the location that is stored for one
_VARIABLE = re.compile(r"""\{\{\s*env_var\(\s*['"](\w+)['"]\s*\)\s*\}\}""")
_DATABASE_URL = re.compile(r"\s*(postgres(?:ql)?|mysql|mariadb)(?:\+\w+)?://", re.IGNORECASE)
# Both extend as far as they can, as a password that is not percent-encoded may contain any character.
_PASSWORD_PARAMETER = re.compile(r"[?&; ]\w*(?:password|passwd|pwd)\s*=(.*)", re.IGNORECASE | re.DOTALL)
_USERINFO_PASSWORD = re.compile(r"(\w\w:/+[^:/]*):(.*)@", re.DOTALL)


def get_database_kind(location: object) -> str | None:
    """Return "postgres" or "mysql" for the URL of such a server, and None for anything else."""
    if not (isinstance(location, str) and (match := _DATABASE_URL.match(location))):
        return None
    return "postgres" if match[1].lower().startswith("postgres") else "mysql"


def has_variables(location: str) -> bool:
    return bool(re.search(r"\{\{\s*env_var\b", location))


def expand_variables(location: str) -> str:
    """Replace each {{ env_var('NAME') }}. A value that is a URL's user, password or parameter is percent-encoded."""

    def get_value(match: re.Match[str]) -> str:
        if not (value := os.environ.get(match[1])):
            raise CutlineError(f"The environment variable {match[1]} is not set, or is empty. Export it and try again.")
        before, after = location[: match.start()], location[match.end() :]
        return quote(value, safe="") if "://" in before and ("@" in after or before.endswith("=")) else value

    if has_variables(_VARIABLE.sub("", location)):
        raise CutlineError("Write a variable as {{ env_var('NAME') }}, with no default value and no filter.")
    return _VARIABLE.sub(get_value, location)


def redact_password(location: str) -> str:
    """Return `location` without its password, and without any parameters after it. A variable's name is kept."""

    def redact_userinfo(match: re.Match[str]) -> str:
        return match[0] if _VARIABLE.fullmatch(match[2]) else f"{match[1]}@"

    def redact_parameter(match: re.Match[str]) -> str:
        return match[0] if _VARIABLE.fullmatch(match[1]) else ""

    # Either pattern can match inside the other's password, so the one that starts first is the real one.
    userinfo, parameter = _USERINFO_PASSWORD.search(location), _PASSWORD_PARAMETER.search(location)
    if userinfo and not (parameter and re.match(r"\d+[/?,]", userinfo[2])):  # digits and a slash are a port
        location = _USERINFO_PASSWORD.sub(redact_userinfo, location)
    return _PASSWORD_PARAMETER.sub(redact_parameter, location)
