"""`Machine` alone decides what is a GPU."""

import pytest

from vdialects.patterns.machine import Machine
from vdialects.tools.frontend import load_module
from vdialects.tools.targets.llvm_ir import emit_llvm_ir

AMD, X86 = "amdgcn-amd-amdhsa", "x86_64-unknown-linux-gnu"


def load_assertion(attributes):
    return load_module(f"""module attributes {{{attributes}}} {{
      func.func @f(%holds: i1) {{
        cf.assert %holds, "fails"
        return
      }}
    }}""")


@pytest.mark.parametrize(
    ("attributes", "triple", "is_gpu"),
    [
        ("", "", False),
        (f'vd.target = {{triple = "{AMD}"}}', AMD, True),
        (f'llvm.target_triple = "{AMD}"', AMD, True),
        (f'llvm.target_triple = "{AMD}", vd.target = {{cpu = "gfx942"}}', AMD, True),
        ('llvm.target_triple = "nvptx64-nvidia-cuda"', "nvptx64-nvidia-cuda", True),
        (f'llvm.target_triple = "{X86}"', "", False),
        (f'llvm.target_triple = "{AMD}", vd.target = {{triple = "{X86}"}}', X86, False),
    ],
)
def test_failed_assertion_calls_libc_only_on_cpu(attributes, triple, is_gpu):
    module = load_assertion(attributes)
    machine = Machine.from_op(list(module.walk())[-1])
    assert (machine.triple, machine.is_gpu) == (triple, is_gpu)
    text = emit_llvm_ir(module)
    assert ("@llvm.trap" in text, "@abort" in text) == (is_gpu, not is_gpu)
