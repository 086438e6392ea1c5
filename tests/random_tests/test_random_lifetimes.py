"""Runs the programs of `random_tests.lifetimes`. VD_LIFETIME_PROGRAMS sets their number."""

import os

import pytest
from support.commands import require_tool

from random_tests.lifetimes import Generator, check_from_c, check_from_python, load_callees

SEEDS = range(int(os.environ.get("VD_LIFETIME_PROGRAMS", "18")))


@pytest.fixture(scope="module")
def callees(tmp_path_factory):
    require_tool("gcc")
    return load_callees(tmp_path_factory.mktemp("callees"))


@pytest.mark.parametrize("seed", SEEDS)
def test_program_agrees_with_its_model(seed, callees, tmp_path):
    program = Generator(seed).make_program()
    check_from_python(program, seed, callees)
    if seed % 3 == 0:
        check_from_c(program, tmp_path)


def test_programs_reach_every_step_and_route():
    features = set().union(*(Generator(seed).make_program().features for seed in SEEDS))
    steps = "table carried scope heap state narrow"
    assert features == {*steps.split(), "call", "cast", "if", "region", "select"}
