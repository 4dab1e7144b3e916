"""The HTTP API, a module for each subject. A route checks its arguments, and calls the Python API."""
