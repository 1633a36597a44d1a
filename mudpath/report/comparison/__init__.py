"""The summary, page, methods and figures of `compare`."""
