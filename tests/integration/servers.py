"""The temporary servers that `.ci/postgres.sh` and `.ci/mysql.sh` start."""

import os

import pytest


def get_server_url(engine):
    if not (url := os.environ.get(variable := f"CUTLINE_{engine.upper()}")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"set {variable} to the address of a temporary server")
    return url
