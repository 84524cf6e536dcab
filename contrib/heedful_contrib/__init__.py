"""Front ends to heedful. They use its public API alone."""
