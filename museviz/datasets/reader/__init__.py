"""One reader for users' tables, behind `read_table`, the command line and uploads."""

from museviz.datasets.reader.sources import memory_needed, parse_upload, read_table
from museviz.datasets.reader.table import Table

__all__ = ["Table", "memory_needed", "parse_upload", "read_table"]
