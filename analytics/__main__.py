"""For `torchrun -m analytics`."""

from analytics.cli import main

main()
