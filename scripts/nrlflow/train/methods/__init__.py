"""One module a method, named after it, each defining METHOD."""
