"""The summary, page, methods and figures of a study."""
