"""Joins the PyTorch files of one folder into one input, since none of them means anything alone."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from ingest import tensors
from ingest.files.input_file import Input
from ingest.records import Damaged, reading

KIND = "tensors"
_LONE = "it is a PyTorch file, and no part of a data set in MGTAB's or BotRGCN's layout; give such a set's folder"
_EXPORT = "it is part of an export, which can be trained on as it is; to get its graph, load the files behind it"


def joined(files: list[Input]) -> list[Input]:
    """`files` with one input for each data set of tensors. It has the name of its first file, and all as companions."""
    folders = defaultdict(list)
    for file in files:
        if file.kind != "stray" and tensors.belongs(file.parts[-1]):  # by name, so that a damaged one fails its set
            folders[file.parts[:-1]].append(file)
    exports = {file.parts[:-1] for file in files if file.parts[-1] == "manifest.json"}
    exports &= {file.parts[:-1] for file in files if file.parts[-1] == "users.parquet"}
    sets: dict[Input, Input | None] = {}
    for folder, members in folders.items():
        if folder not in exports and len(members) > 1 and tensors.layout_of([each.parts[-1] for each in members]):
            sets |= dict.fromkeys(members) | {members[0]: _as_one(members)}
    found = filter(None, (sets.get(file, file) for file in files))
    return [
        replace(file, kind="stray", detail=_EXPORT if file.parts[:-1] in exports else _LONE)
        if file.kind == "tensor"
        else file
        for file in found
    ]


def _as_one(members: list[Input]) -> Input:
    digest = hashlib.sha256()
    for each in sorted(members, key=lambda each: each.parts[-1]):
        with suppress(Damaged), each.unpacked() as (raw, _), reading(1):  # which is reported when the file is read
            digest.update(each.parts[-1].encode() + hashlib.file_digest(raw, "sha256").digest())
    size = sum(each.size for each in members)
    return replace(members[0], size=size, named=True, kind=KIND, detail=digest.hexdigest(), companions=tuple(members))
