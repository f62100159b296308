"""A seeded day in a care home with three cameras."""
