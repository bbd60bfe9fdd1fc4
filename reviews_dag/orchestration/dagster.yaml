# Dagster's instance settings. A run copies this file into the workspace's Dagster home if it has
# none; the one at the top of the checkout is a link to it.
telemetry:
  enabled: false

nux:
  enabled: false

# One run at a time: each uses all the cores.
concurrency:
  runs:
    max_concurrent_runs: 1

retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days: 7

compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
