"""One validated schema for `cutline.yml`, the flags and the Python API."""
