"""Launches that need measuring again, and the parts of the commands that do it."""

import math

import ncucheck
from ncucheck.nsight import recipes
from ncucheck.nsight.ncu_command import NcuCommand
from tests.support.metrics import DURATION, L2_RATE, PASSES
from tests.support.profiles import table, write

# The first metric of each one-pass L2 hit rate: of all own traffic, of reads, and of requests.
A, B, C = (recipe.metrics[0] for recipe in recipes.ONE_PASS_L2_RATES)
HIT, MISS, TOTAL = recipes.WITH_THEIR_TOTAL.metrics
BAD_RATE = {L2_RATE: 130.0, DURATION: 5e6, PASSES: 9}
SHORT_LAUNCH = {L2_RATE: 50.0, DURATION: 6e3, PASSES: 9}
FAILED = {DURATION: math.nan}
MIG = {"device__attribute_display_name": "NVIDIA A100-SXM4-40GB MIG 1g.5gb"}


def checked(*launches, heading=""):
    return ncucheck.check(write("p.csv", heading + table(*launches))).files[0]


def first_command(file):
    return file.reruns[0].command if file.reruns else None


def options_of(rerun):
    return dict(NcuCommand.parse(" ".join(rerun.arguments)).options)


def collected(rerun):
    return options_of(rerun)["--metrics"].split(",")
