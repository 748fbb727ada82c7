"""One explorer a module, each named after its function."""
