"""Each analysis's options, stated once for Python, the command line, studies and `run.json`.

Nothing here imports NumPy or pandas, so that `mudpath --help` is instant.
"""
