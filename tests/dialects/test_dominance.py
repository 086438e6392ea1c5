"""The dominator tree, and the verifier's use of it."""

from random import Random

import pytest
from xdsl.dialects import test
from xdsl.ir import Block, Region

from vdialects.dominance import DominatorTree
from vdialects.errors import InputError
from vdialects.tools.frontend import load_module

DIAMOND = """func.func @f(%c: i1, %a: i32) -> i32 {{
  cf.cond_br %c, ^left(%a : i32), ^join
^left(%argument: i32):
  %left = arith.addi %a, %a : i32
  cf.br ^join
^unreachable:
  %dead = arith.addi %left, %a : i32
  cf.br ^join
^join:
  {use}
  return %a : i32
}}"""


def find_reachable_blocks(entry, removed):
    reached, worklist = set(), [entry]
    while worklist:
        if (block := worklist.pop()) is not removed and block not in reached:
            reached.add(block)
            worklist += block.last_op.successors
    return reached


@pytest.mark.parametrize("seed", range(40))
def test_dominator_tree_matches_definition(seed):
    rng, blocks = Random(seed), [Block() for _ in range(9)]
    for block in blocks:
        successors = rng.choices(blocks[1:], k=rng.choice((1, 2, 2)))
        block.add_op(test.TestTermOp(successors=successors))
    tree = DominatorTree(Region(blocks))
    for dominator in blocks:
        dominated = {block for block in blocks if tree.is_dominator(dominator, block)}
        assert dominated == set(blocks) - find_reachable_blocks(blocks[0], dominator)


@pytest.mark.parametrize("value", ["%left", "%argument", "%dead"])
@pytest.mark.parametrize("outer", ["{}", "module {{ module @inner {{ {} }} }}"])
@pytest.mark.parametrize("inner", ["{}", "scf.if %c {{ {} }}"])
def test_undominated_use_error_includes_location(value, outer, inner):
    text = outer.format(DIAMOND.format(use=inner.format(f"%x = arith.muli %a, {value} : i32")))
    message = rf"^<source>:10:\d+: arith.muli: operand {value} is defined in a block that does not"
    with pytest.raises(InputError, match=message):
        load_module(text)


def test_unreachable_block_may_use_any_value():
    assert "arith.addi %left" in str(load_module(DIAMOND.format(use="")))


def test_dominating_block_may_follow_its_use_in_text():
    module = load_module("""func.func @f(%a: i32) -> i32 {
      cf.br ^define
    ^use:
      return %x : i32
    ^define:
      %x = arith.addi %a, %a : i32
      cf.br ^use
    }""")
    assert "return %x" in str(module)
