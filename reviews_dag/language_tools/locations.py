"""Where the language tools are. Nothing here imports spaCy or NLTK, so asking is cheap."""

import os
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

PARSER_PACKAGE = "en_core_web_sm"


def tools_folder() -> Path:
    """The folder that `reviews-dag setup` fills: $REVIEWS_DAG_TOOLS, or one in the user's cache."""
    chosen = os.environ.get("REVIEWS_DAG_TOOLS")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("reviews-dag")


def find_parser() -> Path | None:
    """The folder of spaCy's English pipeline, from the tools folder or the environment."""
    packages = [tools_folder() / PARSER_PACKAGE]
    if (installed := find_spec(PARSER_PACKAGE)) and installed.origin:
        packages.append(Path(installed.origin).parent)
    for package in packages:
        if versions := sorted(package.glob(f"{PARSER_PACKAGE}-*/config.cfg")):
            return versions[-1].parent
    return None


def find_wordnet() -> Path | None:
    """WordNet in the tools folder, as NLTK's archive or as a folder of the database's files."""
    corpora = tools_folder() / "corpora"
    if (corpora / "wordnet" / "index.noun").is_file():
        return corpora / "wordnet"
    archive = corpora / "wordnet.zip"
    return archive if archive.is_file() else None


def installed_tools() -> dict[str, str | None]:
    """What a step that uses the tools should watch, so that it runs again after `setup`."""
    found = {"parser": find_parser(), "wordnet": find_wordnet()}
    return {tool: path.name if path else None for tool, path in found.items()}
