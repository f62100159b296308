"""Measurements of speed and accuracy. Run each as `python -m benchmarks.NAME`."""

import os

from reidweb.commands import PROCESS_ENVIRONMENT

os.environ.update(PROCESS_ENVIRONMENT)
