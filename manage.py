#!/usr/bin/env python
from tracker.runtime.cli import main

if __name__ == "__main__":
    main()
