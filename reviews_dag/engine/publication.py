"""Shows a draft to readers in one step, then brings the workspace's shared files in line."""

from datetime import UTC, datetime

from reviews_dag.quality.data_docs import publish_data_docs
from reviews_dag.report.site import publish_site
from reviews_dag.storage.atomic import write_text
from reviews_dag.storage.cleanup import remove_old_versions
from reviews_dag.storage.database import refresh_database
from reviews_dag.storage.leases import version_file
from reviews_dag.storage.locks import exclusive
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.workspace import MarketFolder, Workspace


def publish(workspace: Workspace, folder: MarketFolder, draft: Manifest) -> None:
    with exclusive(workspace.publish_lock):
        if draft.model_dump_json() != folder.manifest().model_dump_json():
            draft.version += 1
            draft.published_at = datetime.now(UTC)
            text = draft.model_dump_json()
            write_text(version_file(folder, draft.version), text)
            write_text(folder.manifest_file, text)
        # Also when nothing changed: the last run may have been killed just here.
        in_use = refresh_database(workspace)
        publish_data_docs(workspace, folder, draft)
        publish_site(workspace)
        remove_old_versions(folder, in_use[folder.name])
