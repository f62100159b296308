#!/usr/bin/env python
"""The same as the installed `reidweb` command."""

from reidweb.commands import main

if __name__ == "__main__":
    main()
