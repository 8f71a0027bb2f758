"""What each kind of job does. A module's `run(step)` reads the inputs, calls the library and saves."""
