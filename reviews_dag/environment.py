"""Environment variables by which the commands configure the Dagster processes they start."""

WORKSPACE_VARIABLE = "REVIEWS_DAG_WORKSPACE"
CRON_VARIABLE = "REVIEWS_DAG_CRON"
SENSOR_VARIABLE = "REVIEWS_DAG_SENSOR_SECONDS"
