"""The networks and their losses, as thinc models and plain functions of arrays."""
