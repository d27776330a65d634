"""What a file's name says about whether a development server may build it."""

import re

_CODE = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|mdx|html|css|s[ac]ss|less|styl|pcss)$|^\.env(?:\.|$)")
_NEVER_BUILT = re.compile(r"\.(?:test|spec|cy|d)\.\w+$")


def is_code(name: str) -> bool:
    """Any other file, such as a log or a database, is of interest only once the page is known to import it."""
    return bool(_CODE.search(name)) and not _NEVER_BUILT.search(name)
