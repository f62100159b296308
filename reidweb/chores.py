"""The process that does slow jobs, with whatever time the others leave."""

import os

import django

if __name__ == "__main__":
    os.nice(10)
    django.setup()
    from care.chores import run_chores

    run_chores()
