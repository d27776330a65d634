"""A script with no map is a file of the project only if that file holds exactly its text."""

from pathlib import Path

from ...model.support.hosts import endpoint_of
from . import files
from .scripts import Script, digest_of

# No person writes such a line: the file is a build's output.
LONGEST_WRITTEN_LINE = 2000


def file_with_script(root: Path, script: Script) -> Path | None:
    path = endpoint_of(script.url)
    urls = [path + "index.html"] if path.endswith("/") else [path]
    if script.start != (0, 0):
        urls += [path + ".html", path + "/index.html"]
    for search in (files.named_by, files.with_same_name):
        holders = {file for url in urls for file in search(root, url) if _holds(file, script)}
        if holders:
            return holders.pop() if len(holders) == 1 else None
    return None


def _holds(file: Path, script: Script) -> bool:
    text = files.read(file)
    if text is None or file.name.endswith(".min.js"):
        return False
    lines = files.lines_of(text)
    if script.start != (0, 0):
        lines = lines[script.start[0] : script.end[0] + 1]
        text = "\n".join(lines)
        # Columns count UTF-16 units, so the end is found as the HTML parser finds it.
        text = text.encode("utf-16-le")[2 * script.start[1] :].decode("utf-16-le", "replace")
        text = text[: text.lower().rfind("</script")]
    return digest_of(text) == script.digest and max(map(len, lines), default=0) <= LONGEST_WRITTEN_LINE
