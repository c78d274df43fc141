"""One module a verb, each with a `run(options)` that the command line and the Python API both call."""
