"""Keeps each snapshot in a plain file of its own."""

from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


class JsonFile(TextFile):
    file_extension = "json"
