"""The Python side of the lab. It runs under Pyodide, in a Web Worker, and only there."""
