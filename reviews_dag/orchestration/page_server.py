"""Serves the report and the Data Docs beside the Dagster UI, whose pages cannot link to files."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from reviews_dag.errors import UserError
from reviews_dag.progress import say
from reviews_dag.storage.workspace import Workspace


def pages_address(workspace: Workspace) -> str:
    """The same for a workspace every time, since links to it are stored with each run."""
    return f"http://127.0.0.1:{_port(workspace)}"


@contextmanager
def serve_pages(workspace: Workspace) -> Iterator[None]:
    handler = partial(_Pages, directory=str(workspace.root))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", _port(workspace)), handler)
    except OSError as error:
        raise UserError(
            f"Cannot serve the report at {pages_address(workspace)}: {error.strerror}. "
            "Is this workspace's UI running already?"
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        say(f"The report is at {pages_address(workspace)}/report/")
        try:
            yield
        finally:
            server.shutdown()


def _port(workspace: Workspace) -> int:
    return 20_000 + zlib.crc32(bytes(workspace.root)) % 10_000


class _Pages(SimpleHTTPRequestHandler):
    def send_head(self) -> Any:
        wanted = Path(self.translate_path(self.path)).relative_to(self.directory).parts
        # Another site can point a name of its own at 127.0.0.1, and would then send that name.
        host = self.headers.get("Host", "").partition(":")[0]
        if wanted[:1] in (("report",), ("data_docs",)) and host in ("127.0.0.1", "localhost"):
            return super().send_head()
        self.send_error(HTTPStatus.NOT_FOUND)
        return None

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""
