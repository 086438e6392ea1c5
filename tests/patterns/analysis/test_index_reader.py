"""The size of the expressions that index arithmetic is read as."""

from vdialects.patterns.analysis.index_reader import LinearReader
from vdialects.tools.frontend import load_module


def test_chain_of_divisions_has_bounded_expression():
    steps = "".join(
        f"""%half{k} = arith.floordivsi %x{k}, %two : index
        %third{k} = arith.floordivsi %x{k}, %three : index
        %x{k + 1} = arith.addi %half{k}, %third{k} : index
        """
        for k in range(12)
    )
    module = load_module(
        f"""func.func @f(%x0: index) -> index {{
          %two = arith.constant 2 : index
          %three = arith.constant 3 : index
          {steps}
          return %x12 : index
        }}"""
    )
    *_, terminator = module.walk()
    expression = LinearReader(lambda *_: True).read_index(terminator.operands[0])
    assert str(expression).count("floor") <= 32
