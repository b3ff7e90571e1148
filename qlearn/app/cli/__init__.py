"""The commands. Each module has `add_flags(parser)` and `perform(arguments)`."""
