"""Reads packages and their dependencies from the lists that `apt-get update` keeps."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from command_line import ExampleError

APT_HELPER = Path("/usr/lib/apt/apt-helper")
LIST_NAME = re.compile(r"(^|_)Packages(\.(lz4|gz|xz|zst|bz2|lzma))?$")
FIELD = re.compile(r"^(Package|Section|Description|Depends|Pre-Depends|Provides): *(.*)", re.M)
# What follows a name is an architecture or a version.
NAME = re.compile(r"\s*([^\s:(\[]+)")


@dataclass(frozen=True)
class Package:
    section: str
    synopsis: str
    needs: tuple[str, ...]


def read_list(path: Path) -> str:
    if path.name.endswith("Packages"):
        return path.read_text(encoding="utf-8", errors="replace")
    if not APT_HELPER.exists():
        raise ExampleError(f"{path}: a compressed list needs {APT_HELPER}, which is missing")
    result = subprocess.run(
        [APT_HELPER, "cat-file", path], capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode != 0:
        raise ExampleError(f"{path}: {' '.join(result.stderr.split())}")
    return result.stdout


def read_entries(folder: Path) -> Iterator[dict[str, str]]:
    if not folder.is_dir():
        raise ExampleError(f"{folder}: no such folder")
    for path in sorted(folder.iterdir()):
        if LIST_NAME.search(path.name):
            for paragraph in read_list(path).split("\n\n"):
                entry = dict(FIELD.findall(paragraph))
                if "Package" in entry:
                    yield entry


def names(relations: str, separator: str) -> list[str]:
    return [match[1] for match in map(NAME.match, relations.split(separator)) if match]


def read_packages(folder: Path) -> dict[str, Package]:
    entries = {entry["Package"]: entry for entry in read_entries(folder)}
    if not entries:
        raise ExampleError(f"{folder}: no package lists; `apt-get update` fetches them")
    providers: dict[str, set[str]] = defaultdict(set)
    for name, entry in entries.items():
        for virtual in names(entry.get("Provides", ""), ","):
            providers[virtual].add(name)

    def first_real(alternatives: str) -> str | None:
        for name in names(alternatives, "|"):
            if name in entries:
                return name
            # With a single provider, a virtual name is just another name for it.
            if len(providers[name]) == 1:
                return min(providers[name])
        return None

    packages = {}
    for name, entry in entries.items():
        relations = f"{entry.get('Pre-Depends', '')},{entry.get('Depends', '')}".split(",")
        needs = {need for need in map(first_real, relations) if need and need != name}
        # Outside the main archive a section has a prefix, as in contrib/games.
        section = entry.get("Section", "").rpartition("/")[2]
        packages[name] = Package(section, entry.get("Description", ""), tuple(sorted(needs)))
    return packages
