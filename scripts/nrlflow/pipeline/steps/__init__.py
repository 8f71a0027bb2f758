"""What each rule does: read the inputs, call the library, write the outputs."""
