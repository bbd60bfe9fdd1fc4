"""Double Propagation (Qiu, Liu, Bu and Chen 2011): targets and opinions without labels."""
