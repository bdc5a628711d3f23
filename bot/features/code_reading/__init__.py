"""What a thread shows while `code_reader` reads the code for an approved requirement."""
