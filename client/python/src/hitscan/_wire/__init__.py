"""The messages, as scripts/generate-python makes them: each packed column is bytes."""
