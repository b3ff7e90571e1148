"""The machinery. Each folder imports only the core and those before it: see docs/code.md."""
