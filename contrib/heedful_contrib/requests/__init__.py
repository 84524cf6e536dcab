"""What a client may ask of a memory, defined once for MCP and for HTTP.

Each request is a struct. Its fields are the arguments, with the names and defaults of the Python
verb, and its docstring is what a model or the reader of the OpenAPI document sees.
"""
