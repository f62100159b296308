"""Each camera calibrates itself, from the heights of people whom other cameras and the enrolments have also seen."""
