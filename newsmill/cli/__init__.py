"""The command line: flags in, a call of the Python API, printing out. Nothing here imports anything slow."""
