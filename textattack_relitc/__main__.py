import sys

from textattack_relitc.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
