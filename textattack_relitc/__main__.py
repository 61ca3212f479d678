import sys

from textattack_relitc.cli.main import program

if __name__ == "__main__":
    sys.exit(program())
