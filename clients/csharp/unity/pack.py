"""Writes the tarball that Unity's package manager installs. Usage: pack.py VERSION RUNTIMES OUTPUT"""

import io
import json
import sys
import tarfile
import uuid
from pathlib import Path, PurePosixPath

HERE = Path(__file__).resolve().parent
# By NuGet's name for a platform: Unity's names for its player and its editor.
PLATFORMS = {"linux-x64": ("Linux64", "Linux"), "win-x64": ("Win64", "Windows")}
PLUGIN = """PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: {1}
  - first:
      Standalone: {0}
    second:
      enabled: 1
      settings:
        CPU: x86_64
"""


def files_under(folder: Path, prefix: str) -> dict[str, bytes]:
    return {f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def gather(version: str, runtimes: Path) -> dict[str, bytes]:
    manifest = {**json.loads((HERE / "package.json").read_text()), "version": version}
    files = {"package.json": json.dumps(manifest, indent=2).encode() + b"\n",
             "README.md": (HERE.parent / "README.md").read_bytes(),
             "LICENSE.md": (HERE.parents[2] / "LICENSE").read_bytes(),
             **files_under(HERE.parent / "Runtime", "Runtime"), **files_under(HERE / "Samples~", "Samples~")}
    for platform in PLATFORMS:
        files.update(files_under(runtimes / platform / "native", f"Plugins/{platform}"))
    return files


def meta(path: PurePosixPath, is_folder: bool) -> bytes:
    """Unity ignores a package's file that has none. The same path keeps its GUID in every release."""
    text = f"fileFormatVersion: 2\nguid: {uuid.uuid5(uuid.NAMESPACE_URL, f'com.orrery.client/{path}').hex}\n"
    if is_folder:
        text += "folderAsset: yes\n"
    elif path.parts[0] == "Plugins":
        text += PLUGIN.format(*PLATFORMS[path.parts[1]])
    return text.encode()


def main(version: str, runtimes: str, output: str) -> None:
    files = gather(version, Path(runtimes))
    for path in map(PurePosixPath, list(files)):
        for item in [path, *path.parents][:-1]:
            if not item.name.endswith("~"):
                files[f"{item}.meta"] = meta(item, item != path)
    with tarfile.open(output, "w:gz") as archive:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    main(*sys.argv[1:])
