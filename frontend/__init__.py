"""Views, forms and consumers. Each parses, calls `care` and answers."""
