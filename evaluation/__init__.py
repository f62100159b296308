"""The offline commands, and the trials that measure the product. No Django."""
