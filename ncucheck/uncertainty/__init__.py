"""The one model of how much a value changes from run to run."""
