"""Every speed target, ours beside its peer in one run. This is `make bench`."""

from itertools import chain

from . import cluster, files, labels
from .measuring import print_rows

if __name__ == "__main__":
    print_rows(chain(labels.rows(), files.rows(), cluster.rows()))
