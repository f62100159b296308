"""Import, enrolment, readiness, export and erasure."""
