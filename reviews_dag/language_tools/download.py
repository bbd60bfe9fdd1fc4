"""Gets the language tools with their makers' own downloaders."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from reviews_dag.errors import UserError
from reviews_dag.language_tools.locations import (
    PARSER_PACKAGE,
    find_parser,
    find_wordnet,
    tools_folder,
)

# Each download is some 12 MB. A network that swallows requests must not hold up a first run.
DOWNLOAD_SECONDS = 90

_NLTK_DOWNLOAD = (
    "import nltk, socket, sys; socket.setdefaulttimeout(10); "
    "nltk.download('wordnet', sys.argv[1], quiet=True, raise_on_error=True)"
)


class Tool(NamedTuple):
    """`command` downloads into the folder it is given, where the tool then lies at `location`."""

    name: str
    needed_for: str
    find: Callable[[], Path | None]
    command: Callable[[Path], Sequence[str]]
    location: str


def _parser_command(folder: Path) -> list[str]:
    major, minor, *_ = version("spacy").split(".")
    pipeline = f"{PARSER_PACKAGE}-{major}.{minor}.0"
    pip_options = ["--no-deps", "--target", str(folder), "--retries", "0", "--timeout", "10"]
    return [sys.executable, "-m", "spacy", "download", pipeline, "--direct", *pip_options]


def _wordnet_command(folder: Path) -> list[str]:
    return [sys.executable, "-c", _NLTK_DOWNLOAD, str(folder)]


TOOLS = (
    Tool(
        "spaCy's English parser",
        "Double Propagation and the tagger's rules",
        find_parser,
        _parser_command,
        PARSER_PACKAGE,
    ),
    Tool(
        "WordNet",
        "word senses in the tagger's rules",
        find_wordnet,
        _wordnet_command,
        "corpora/wordnet.zip",
    ),
)


def download(tool: Tool) -> Path:
    """Put the tool in the tools folder, whole or not at all."""
    destination = tools_folder() / tool.location
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=tools_folder(), prefix=".download-") as scratch:
            subprocess.run(
                tool.command(Path(scratch)),
                check=True,
                capture_output=True,
                text=True,
                stdin=subprocess.DEVNULL,
                timeout=DOWNLOAD_SECONDS,
            )
            Path(scratch, tool.location).replace(destination)
    except subprocess.TimeoutExpired:
        raise UserError(f"the download took over {DOWNLOAD_SECONDS} seconds") from None
    except subprocess.CalledProcessError as error:
        complaints = [line for line in error.stderr.splitlines() if "error" in line.lower()]
        raise UserError(complaints[-1][:300] if complaints else "the download failed") from None
    except OSError as error:
        raise UserError(str(error)) from None
    return destination
