"""Running other people's code: loading it, stopping it, and saying where it went wrong."""
