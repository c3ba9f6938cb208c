"""Fetches Neo4j's pinned jars into one cache that all projects share. Neo4j is GPL-3.0, so we never ship it."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from cypher.errors import FlocklensError
from cypher.output.progress import step
from cypher.project.files import cache_folder

VERSION = "5.26.30"


class Jar(NamedTuple):
    coordinates: str
    sha256: str

    @property
    def filename(self) -> str:
        return self.coordinates.replace(":", "-") + ".jar"


def pinned(part: str) -> list[Jar]:
    rows = (line.split("\t") for line in Path(__file__).with_name("jars.tsv").read_text().splitlines())
    return [Jar(*row[1:]) for row in rows if row[0] == part]


def fetch(part: str) -> Path:
    """The folder that holds the jars of the `server` or the `browser`, all checked against their pinned hashes."""
    folder = cache_folder() / f"neo4j-{VERSION}" / part
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")), ThreadPoolExecutor() as pool:
        checked = pool.map(lambda jar: (jar, _intact(folder / jar.filename, jar)), pinned(part))
        if missing := [jar for jar, is_intact in checked if not is_intact]:
            _download_all(missing, folder)
    return folder


def _intact(path: Path, jar: Jar) -> bool:
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == jar.sha256


def _download_all(jars: list[Jar], folder: Path) -> None:
    # jgo mistakes a half-written file for a whole one, so it downloads to a fresh folder, and we move checked jars out.
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    with step(f"Fetching Neo4j {VERSION} (once)", len(jars)) as advance, ThreadPoolExecutor(8) as pool:
        for _ in pool.map(lambda jar: _download(jar, partial, folder), jars):
            advance(1)
    shutil.rmtree(partial, ignore_errors=True)


def _download(jar: Jar, partial: Path, folder: Path) -> None:
    from jgo.maven import MavenContext

    group, artifact, version, *classifier = jar.coordinates.split(":")
    mirror = os.environ.get("FLOCKLENS_MAVEN_URL")
    maven = MavenContext(repo_cache=partial, remote_repos={"mirror": mirror.rstrip("/")} if mirror else None)
    try:
        path = maven.project(group, artifact).at_version(version).artifact(classifier="".join(classifier)).resolve()
    except (OSError, RuntimeError) as error:
        raise FlocklensError(
            f"Could not fetch {jar.coordinates}: {error}\n"
            "Check the network and try again (finished jars are kept), or set FLOCKLENS_MAVEN_URL to a mirror."
        ) from error
    if not _intact(path, jar):
        raise FlocklensError(f"{jar.coordinates} arrived with the wrong checksum and was not used. Try again.")
    path.replace(folder / jar.filename)
