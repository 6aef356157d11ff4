"""Windows, decay and keys, around any accumulator that can bear them."""
