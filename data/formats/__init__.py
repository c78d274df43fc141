"""One reader for each way that people store labels."""
